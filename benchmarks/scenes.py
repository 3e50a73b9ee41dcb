"""The benchmarks' scenes and labels, made from real imagery and kept between runs."""

from typing import NamedTuple

import geopandas
import numpy as np
import rasterio
from measure import DATA, WORK
from rasterio.windows import Window

import landloom

TILE = 10_980
CLOVER = DATA / "imagery" / "s2_red_clover_valley"
GEWATA = DATA / "imagery" / "landsat7_gewata"


class Scene(NamedTuple):
    """A small image in memory, to be mirrored to any size."""

    name: str
    values: np.ndarray
    bands: tuple
    grid: object

    @classmethod
    def read(cls, name, source):
        image = landloom.open_image(source)
        values, valid = image.read()
        columns = np.flatnonzero(valid.all(axis=0))
        window = Window(int(columns[0]), 0, len(columns), image.grid.height)
        return cls(name, values[:, :, columns], image.bands, image.grid.part(window))

    def file(self, side=None):
        """Return the scene as a tiled, deflated GeoTIFF; given a side, mirrored to a square."""
        path = WORK / f"{self.name}-{side or 'plain'}.tif"
        if path.exists():
            return path
        WORK.mkdir(exist_ok=True)
        height, width = (side, side) if side else self.values.shape[1:]
        block = 512 if len(self.bands) < 20 else 256
        with rasterio.open(
            path.with_suffix(".part"),
            "w",
            driver="GTiff",
            width=width,
            height=height,
            count=len(self.bands),
            dtype=self.values.dtype,
            nodata=0 if self.values.dtype.kind == "u" else -9999,
            crs=self.grid.crs,
            transform=self.grid.transform,
            tiled=True,
            blockxsize=block,
            blockysize=block,
            compress="deflate",
            bigtiff="yes",
            num_threads="all_cpus",
        ) as dataset:
            dataset.descriptions = self.bands
            for _, window in dataset.block_windows(1):
                dataset.write(mirrored(self.values, window), window=window)
        return path.with_suffix(".part").rename(path)

    def widened(self, count):
        """Return a scene of float bands, each a noisy mixture of this one's."""
        random, part = np.random.default_rng(count), self.values[:, :1024, :1024] / np.float32(1e4)
        mixtures = random.dirichlet(np.full(len(part), 0.4), count).astype(np.float32)
        values = np.tensordot(mixtures, part, 1)
        values += 0.005 * random.standard_normal(values.shape, np.float32)
        names = tuple(f"F{number}" for number in range(count))
        return Scene(f"{self.name}-{count}", values, names, self.grid)

    def points(self, name, codes, count):
        """Return a file of random pixels, with their values in a raster of codes; 0 is nodata."""
        codes = codes[: self.values.shape[1], : self.values.shape[2]]
        chosen = np.random.default_rng(0).choice(np.flatnonzero(codes), count, replace=False)
        rows, columns = np.divmod(chosen, codes.shape[1])
        places = geopandas.points_from_xy(*self.grid.transform @ (columns + 0.5, rows + 0.5))
        frame = geopandas.GeoDataFrame({"class": codes[rows, columns].astype(int)}, geometry=places)
        frame.set_crs(self.grid.crs).to_file(path := WORK / f"{name}.gpkg")
        return path


def mirrored(array, window):
    """Return a window of an array that is reflected at its edges without end."""
    for axis, span in zip((-2, -1), window.toranges(), strict=True):
        size = array.shape[axis]
        places = np.arange(*span) % (2 * size)
        array = array.take(np.minimum(places, 2 * size - 1 - places), axis)
    return array


def clover():
    return Scene.read("clover", CLOVER / "crop20200802")


def gewata():
    return Scene.read("gewata", GEWATA)


def gewata_map():
    with rasterio.open(GEWATA / "lulc_2011.tif") as dataset:
        return dataset.read(1)
