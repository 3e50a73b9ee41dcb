"""Small rasters and labels whose right answers are known."""

import geopandas
import numpy as np
import rasterio
import shapely
from affine import Affine
from PIL import Image
from scipy.spatial.distance import cdist

CRS = "EPSG:32633"
TRANSFORM = Affine(10, 0, 500_000, 0, -10, 5_000_000)
BANDS = ("B02", "B03", "B04", "B08")
NAMES = ("crop", "forest", "water")
SPECTRA = np.array([[900, 1200, 1400, 2600], [300, 500, 350, 3400], [700, 600, 400, 150]])


def write_raster(path, values, *, names=None, transform=TRANSFORM, crs=CRS, **options):
    values = np.asarray(values).reshape(-1, *np.shape(values)[-2:])
    count, height, width = values.shape
    path.parent.mkdir(parents=True, exist_ok=True)
    options = {"driver": "GTiff", "dtype": values.dtype, **options}
    with rasterio.open(
        path, "w", count=count, height=height, width=width, crs=crs, transform=transform, **options
    ) as dataset:
        dataset.write(values)
        if names:
            dataset.descriptions = names
    return path


def read_raster(path):
    with rasterio.open(path) as dataset:
        return dataset.read().squeeze()


def shifted(column, row, scale=1):
    return TRANSFORM @ Affine.translation(column, row) @ Affine.scale(scale)


def truth(height=90, width=120):
    """Three upright stripes, with the codes that NAMES get."""
    return np.broadcast_to(np.arange(width) * 3 // width + 1, (height, width)).astype("uint8")


def imagery(codes, noise=30, seed=0):
    spread = np.random.default_rng(seed).normal(0, noise, (4, *codes.shape))
    return (SPECTRA[codes - 1].transpose(2, 0, 1) + spread).clip(1).astype("uint16")


def box(left, top, right, bottom):
    """A rectangle given in pixels."""
    return shapely.box(*(TRANSFORM @ (left, bottom)), *(TRANSFORM @ (right, top)))


def point(column, row):
    return shapely.Point(TRANSFORM @ (column + 0.5, row + 0.5))


def frame(labelled, column="class"):
    labels, shapes = zip(*labelled, strict=True)
    return geopandas.GeoDataFrame({column: list(labels)}, geometry=list(shapes), crs=CRS)


def polygon_list(labels=NAMES):
    """Three polygons of 10 × 10 pixels in each stripe."""
    return [
        (label, box(40 * stripe + 10, top, 40 * stripe + 20, top + 10))
        for stripe, label in enumerate(labels)
        for top in (5, 35, 65)
    ]


def polygons(labels=NAMES):
    return frame(polygon_list(labels))


def points():
    return frame(
        (NAMES[column // 40], point(column, row))
        for column in range(5, 120, 10)
        for row in (10, 40, 70)
    )


def blobs(count, classes=5, dimensions=20, spread=0.25, seed=0):
    """Vectors around some centres, and which centre each belongs to."""
    random = np.random.default_rng(seed)
    kinds = np.arange(count) % classes
    centres = random.normal(size=(classes, dimensions))
    return (centres[kinds] + random.normal(0, spread, (count, dimensions))).astype("f4"), kinds


def write_pictures(folder, each=12, side=32):
    """A folder for each of three textures of one colour, so that only pattern tells them apart."""
    random = np.random.default_rng(0)
    rows, columns = np.indices((side, side))
    for number in range(each):
        across = (rows, columns)[number % 2] + number
        patterns = {
            "flat": 0 * rows,
            "stripes": np.sin(across),
            "speckle": random.normal(size=rows.shape),
        }
        for name, pattern in patterns.items():
            values = (90, 120, 80) + 40 * pattern[..., None] + random.normal(0, 2, (side, side, 3))
            (folder / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(values.clip(0, 255).astype("u1")).save(
                folder / name / f"{name}{number:02}.png"
            )
    return folder


def neighbours(points, count):
    """The rows of each point's nearest others, by brute force."""
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, :count]


def neighbour_agreement(points, kinds, count=3):
    return (np.asarray(kinds)[neighbours(points, count)] == np.asarray(kinds)[:, None]).mean()
