"""`classify`: an image and labels in, a map and a report out."""

from dataclasses import replace
from typing import Any

from landloom.classifiers.training import MAX_PIXELS
from landloom.geodata.labels import LabelSource
from landloom.geodata.outputs import Outputs
from landloom.geodata.rasters import StrPath
from landloom.geodata.windows import Execution
from landloom.imagery import ImageSource
from landloom.legend import Legend
from landloom.workflows.checking import write_report
from landloom.workflows.prediction import MapResult, MapWriter, read_boundary
from landloom.workflows.progress import running
from landloom.workflows.segmenting import ObjectWriter
from landloom.workflows.training import Trainer


def classify(
    image: ImageSource,
    labels: LabelSource,
    output: StrPath,
    *,
    column: str | None = None,
    legend: Legend | StrPath | None = None,
    method: Any = "forest",
    tune: bool = False,
    blocks: float | None = None,
    seed: int = 0,
    max_pixels: int = MAX_PIXELS,
    validate: bool = False,
    report: StrPath | None = None,
    area: Any = None,
    confidence: StrPath | None = None,
    probabilities: StrPath | None = None,
    polygons: StrPath | None = None,
    save_model: StrPath | None = None,
    overwrite: bool = False,
    execution: Execution | None = None,
    **options: Any,
) -> MapResult:
    """Train a classifier and map the same image with it.

    The arguments are those of `train` and `predict`; `output` is the map, and `save_model` the
    model's file. Labels outside `area` are still trained on. With `objects=True`, objects are
    classified instead of pixels, and `polygons` is a GeoPackage of them to write.
    """
    with running(execution) as execution:
        how: dict[str, Any] = {
            "seed": seed,
            "max_pixels": max_pixels,
            "tune": tune,
            "blocks": blocks,
        }
        trainer = Trainer(image, labels, column, legend, method, options, **how)
        boundary = read_boundary(area, trainer.image.grid)
        with Outputs(overwrite=overwrite, inputs=[area, *trainer.inputs]) as outputs:
            writer = MapWriter(outputs, output, confidence, probabilities)
            shapes = ObjectWriter(outputs, trainer.image, None, polygons) if polygons else None
            model_path, report_path = map(outputs.claim_optional, (save_model, report))
            model, check = trainer.fit(execution, validate=validate or bool(report))
            result = writer.write(model, trainer.image, boundary, execution, any_units=True)
            if shapes:
                shapes.write(execution, model, boundary)
            if model_path:
                model.write(model_path)
            if report_path and check:
                mapped = (result, writer.map.staged)
                write_report(report_path, model, check, trainer.image, execution, mapped)
            return replace(result, notes=model.training["notes"])
