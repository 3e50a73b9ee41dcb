"""Segmentation against scikit-image's SLIC, and maps of objects against maps of pixels.

python benchmarks/objects.py [speed] [tile] [maps]
"""

import subprocess
import sys
import time

import geopandas
import numpy as np
import rasterio
import scenes
from measure import DATA, LANDLOOM, WORK, heading, peer, row, run
from scipy import ndimage

import landloom
from landloom.workflows.segmenting import segment

CAROLINA = DATA / "imagery" / "landsat7_north_carolina"
SIDE = 2048


def speed():
    heading(
        f"{SIDE:,}² × 6, CPU seconds", "Size", "SLIC in memory", "Landloom, file to file", "Ratio"
    )
    image, one = scenes.gewata().file(SIDE), landloom.Execution(workers=1)
    segment(scenes.gewata().file(256), WORK / "objects.tif", overwrite=True)  # compile
    for size in (4, 8, 16, 32):
        theirs = float(subprocess.check_output([*peer("slic"), image, str(size)]))
        start = time.process_time()
        segment(image, WORK / "objects.tif", size=size, overwrite=True, execution=one)
        ours = time.process_time() - start
        row(size, f"{theirs:.2f}", f"{ours:.2f}", f"{theirs / ours:.1f}×")


def tile():
    heading(f"{scenes.TILE:,}² × 6, a fresh process", "Output", "Seconds", "Peak MB")
    command = [*LANDLOOM, "segment", scenes.gewata().file(scenes.TILE), "--overwrite"]
    for name, more in {"Raster": [], "And polygons": ["--polygons", WORK / "objects.gpkg"]}.items():
        cost = run(*command, "-o", WORK / "objects.tif", *more)
        row(name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}")


def band(path):
    with rasterio.open(path) as dataset:
        return dataset.read(1, masked=True).filled(0)


def patches(codes):
    """Return the sizes of a map's patches, whose pixels share sides."""
    pieces = (ndimage.label(codes == code)[0] for code in np.unique(codes[codes > 0]))
    return np.concatenate([np.bincount(own.ravel())[1:] for own in pieces])


def maps():
    heading(
        "A forest trained on the polygons",
        "Scene",
        "Unit",
        "Agreement",
        "Patches",
        "Under 4 pixels",
    )
    gewata = geopandas.read_file(scenes.GEWATA / "training_polygons.gpkg")
    gewata["id"] = gewata["Class"].map({"cropland": 1, "forest": 5, "wetland": 6})
    cases = {
        "North Carolina": (
            sorted(CAROLINA.glob("lsat7*.tif")),
            CAROLINA / "landsat96_polygons.shp",
            band(CAROLINA / "strata.tif"),
        ),
        "Gewata": (sorted(scenes.GEWATA.glob("B*.tif")), gewata, scenes.gewata_map()),
    }
    for name, (image, labels, reference) in cases.items():
        for unit in ("pixels", "objects:4", "objects:8", "objects:16"):
            options = {"features": None if unit == "pixels" else unit, "overwrite": True}
            made = landloom.classify(image, labels, WORK / "map.tif", column="id", **options)
            codes = band(made.path)
            both, sizes = (codes > 0) & np.isin(reference, made.model.codes), patches(codes)
            agreement = np.mean(codes[both] == reference[both])
            row(name, unit, f"{agreement:.1%}", f"{len(sizes):,}", f"{np.sum(sizes < 4):,}")


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    for part in sys.argv[1:] or ("speed", "tile", "maps"):
        {"speed": speed, "tile": tile, "maps": maps}[part]()
