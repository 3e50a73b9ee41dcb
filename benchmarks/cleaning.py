"""What cleaning does to a forest's map: agreement with a wall-to-wall map, and isolated patches.

Neither reference is ground truth: North Carolina's is four years older than the imagery, and
Gewata's ten years younger. Training pixels and classes that were not trained are left out.
"""

import numpy as np
import rasterio
from measure import DATA, WORK, heading, row
from rasterio.features import geometry_mask

import landloom
from landloom.geodata.footprint import footprint_shapes
from landloom.workflows.cleaning import clean
from landloom.workflows.patchwork import patches

SCENES = {
    "North Carolina": ("landsat7_north_carolina", "landsat96_polygons.shp", "strata.tif", None),
    "Gewata": ("landsat7_gewata", "training_polygons.gpkg", "lulc_2011.tif", "lulc_classes.csv"),
}
STEPS = {
    "Plain pixels": None,
    "`--majority 3`": {"majority": 3},
    "`--majority 5`": {"majority": 5},
    "`--smooth 1`": {"smooth": 1},
    "`--smooth 2`": {"smooth": 2},
    "`--min-hectares 1`": {"min_hectares": 1},
    "`--smooth 1 --min-hectares 1`": {"smooth": 1, "min_hectares": 1},
}


def read(path):
    with rasterio.open(path) as file:
        return file.read(1)


def reference_codes(made, path, names):
    """Return the reference in the map's codes, with 0 where it is not to be compared."""
    theirs, model = read(path), made.model
    legend = landloom.read_legend(names) if names else model.legend
    truth = np.zeros(theirs.shape, int)
    for code in model.codes:
        truth[theirs == legend.code_of(model.legend[code].name)] = code
    trained = footprint_shapes(model.training["footprint"])
    return truth * geometry_mask(trained, truth.shape, made.grid.transform) * (read(made.path) > 0)


def main():
    for scene, (folder, labels, reference, names) in SCENES.items():
        folder, work = DATA / "imagery" / folder, WORK / "cleaning"
        made = landloom.classify(
            folder, folder / labels, work / "map.tif", probabilities=work / "p.tif", overwrite=True
        )
        truth = reference_codes(made, folder / reference, names and folder / names)
        columns = ("Agreement", "Mean of classes", "Patches", "Of one pixel", "Under 1 ha")
        heading(f"{scene}, {np.count_nonzero(truth):,} pixels", "Step", *columns)
        for name, steps in STEPS.items():
            result = (
                clean(made.path, work / "clean.tif", **steps, overwrite=True) if steps else made
            )
            right, found = read(result.path) == truth, patches(result.path, breaks=[1])
            row(
                name,
                f"{right[truth > 0].mean():.1%}",
                f"{np.mean([right[truth == code].mean() for code in made.model.codes]):.1%}",
                f"{found.count:,}",
                f"{sum(entry['single_pixels'] for entry in found.classes):,}",
                f"{sum(entry['by_size'][0] for entry in found.classes):,}",
            )


if __name__ == "__main__":
    main()
