"""`demo`: a map and its assessment, on a scene that ships with Landloom."""

import shutil
from importlib.resources import as_file, files
from pathlib import Path

from landloom.accuracy.statement import Assessment
from landloom.errors import OutputError
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.workflows.assessing import assess
from landloom.workflows.classification import classify
from landloom.workflows.prediction import MapResult
from landloom.workflows.simulating import write_demo_crowd

REPORT, ACCURACY = "report.html", "accuracy.html"
_CREDITS = "CREDITS.md"


def demo(
    folder: StrPath = "landloom-demo", *, execution: Execution | None = None
) -> tuple[MapResult, Assessment]:
    """Copy the demo's data to a folder, and make a map there and assess it.

    Running it again in the same folder keeps any edits to the polygons and the legend.
    """
    folder = Path(folder)
    with as_file(files("landloom") / "demo_data") as source, Outputs(overwrite=False) as outputs:
        ours = (folder / _CREDITS).is_file() and (folder / "imagery" / "B08.tif").is_file()
        if folder.exists() and not ours and (folder.is_file() or any(folder.iterdir())):
            raise OutputError(f"{folder} holds other things. Give the demo a new or empty folder.")
        for path in source.rglob("*.*"):
            if not (target := folder / path.relative_to(source)).exists():
                shutil.copyfile(path, outputs.claim(target))
    result = classify(
        folder / "imagery",
        folder / "model-labelled.geojson",
        folder / "map.tif",
        legend=folder / "legend.csv",
        confidence=folder / "confidence.tif",
        save_model=folder / "forest.model",
        report=folder / REPORT,
        overwrite=True,
        execution=execution,
    )
    sample = folder / "model-labelled-sample.csv"
    write_demo_crowd(sample, folder / "simulated-ratings.csv", folder / "model-labelled-gold.csv")
    return result, assess(
        result.path, sample, report=folder / ACCURACY, overwrite=True, execution=execution
    )
