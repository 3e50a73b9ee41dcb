"""Composites and features, beside their peers. Name parts to run only those."""

import pickle
import sys

import numpy as np
import rasterio
import scenes
from affine import Affine
from measure import DATA, LANDLOOM, WORK, heading, peer, race, row, run, scaled
from scipy import ndimage
from sklearn.ensemble import RandomForestClassifier

import landloom
from landloom.classifiers.training import collect_training

OURS, THEIRS = WORK / "ours.tif", WORK / "theirs.tif"
FEATURES = "ndvi,ndwi,ndbi,nbr,terrain"


def dated(bands, side, distinct=24):
    """Red Clover at other brightnesses, with noise and a third under cloud, on 24 dates."""
    folder, clover = WORK / f"dates-{bands}-{side}", scenes.clover()
    folder.mkdir(exist_ok=True)
    names = ("B02", "B03", "B04", "B08") if bands == 4 else clover.bands
    base, paths = clover.values[[*map(clover.bands.index, names)]], []
    for number in range(24):
        paths.append(folder / f"s2_2021-{number // 2 + 1:02}-{number % 2 * 15 + 1:02}.tif")
        if not paths[-1].exists() and number >= distinct:
            paths[-1].hardlink_to(paths[number % distinct])
        elif not paths[-1].exists():
            random = np.random.default_rng(number)
            values = (base * random.uniform(0.7, 1.3) + random.normal(0, 30, base.shape)).clip(1)
            sky = ndimage.gaussian_filter(random.normal(size=base.shape[1:]), 25)
            values = values.astype("u2") * (sky > np.quantile(sky, 1 / 3))
            scenes.Scene("date", values, names, clover.grid).file(side).rename(paths[-1])
    return paths


def compositing(paths, *options):
    return [*LANDLOOM, "composite", *paths, "-o", OURS, "--overwrite", *options]


def medians():
    heading("Median of 24 dates", "Scenes", "By", "Seconds", "Memory", "Values that differ")
    for bands, side in ((4, 3_072), (10, 1_024)):
        paths, size = dated(bands, side), f"{bands} bands, {side:,}²"
        routes = ("bottleneck",)
        ours, *quick = race(
            [compositing(paths), *([*peer("median"), r, THEIRS, *paths] for r in routes)]
        )
        row(size, "Landloom", f"{ours.seconds:.1f}", f"{ours.megabytes:.0f} MB", "")
        for route, cost in zip((*routes, "xarray", "numpy"), (*quick, None, None), strict=True):
            once = run(*peer("median"), route, THEIRS, *paths)
            with rasterio.open(OURS) as first, rasterio.open(THEIRS) as second:
                differ = (
                    np.nan_to_num(first.read(), nan=-1) != np.nan_to_num(second.read(), nan=-1)
                ).sum()
            seconds = (cost or once).seconds
            row(
                size,
                route,
                f"{seconds:.1f}, **{seconds / ours.seconds:.1f}×**",
                f"{once.megabytes:.0f} MB",
                differ,
            )


def tile():
    heading("A full tile of 24 dates and 10 bands", "Method", "Seconds", "Memory")
    cost = run(*compositing(dated(10, scenes.TILE, distinct=2)))
    row("median", f"{cost.seconds:.0f}", f"{cost.megabytes:.0f} MB")
    OURS.unlink()


def hills(grid, side):
    """Smooth hills in degrees, at one arc-second, over a scene."""
    west, south, east, north = grid.part(rasterio.windows.Window(0, 0, side, side)).bounds(
        "EPSG:4326"
    )
    shape, path = (
        (int((north - south) * 3600) + 40, int((east - west) * 3600) + 40),
        WORK / f"dem-{side}.tif",
    )
    if not path.exists():
        heights = ndimage.gaussian_filter(
            np.random.default_rng(0).normal(1500, 4000, (1024, 1024)), 8
        )
        place = Affine(1 / 3600, 0, west - 20 / 3600, 0, -1 / 3600, north + 20 / 3600)
        profile = {"crs": "EPSG:4326", "transform": place, "tiled": True, "compress": "deflate"}
        with rasterio.open(
            path, "w", "GTiff", shape[1], shape[0], 1, dtype="float32", **profile
        ) as file:
            file.write(
                scenes.mirrored(heights.astype("f4"), rasterio.windows.Window(0, 0, *shape[::-1])),
                1,
            )
    return path


def features():
    heading("A forest with indices and terrain", "Side", "Landloom", "Memory", "The script")
    scene, side, part = scenes.gewata(), 6_144, 1_536
    dem, model, trees = hills(scene.grid, side), WORK / "features.model", WORK / "features.pickle"
    image = landloom.open_image(scene.file(), features=FEATURES, dem=dem)
    labels = landloom.read_labels(next(scenes.GEWATA.glob("*.gpkg")))
    landloom.train(image, labels, model, overwrite=True)
    data = collect_training(image, labels)
    trees.write_bytes(
        pickle.dumps(
            RandomForestClassifier(100, n_jobs=2, random_state=0).fit(data.values, data.codes)
        )
    )
    ours, tiny, theirs = race(
        [
            [
                *LANDLOOM,
                "predict",
                scene.file(side),
                "--model",
                model,
                "--dem",
                dem,
                "-o",
                OURS,
                "--overwrite",
            ],
            *([*peer("plain_features"), scene.file(own), dem, trees, THEIRS] for own in (64, part)),
        ]
    )
    seconds = scaled(tiny, theirs, (part / side) ** 2)
    row(
        f"{side:,}",
        f"{ours.seconds:.1f} s",
        f"{ours.megabytes:.0f} MB",
        f"{seconds:.0f} s, **{seconds / ours.seconds:.1f}×**",
    )


def series():
    heading("Time series", "Features", "Slovenia", "Mato Grosso, 2011/12", "Mato Grosso, 2010/11")
    slovenia, modis = (
        DATA / "imagery" / name for name in ("ts_s2_slovenia", "ts_modis_mato_grosso")
    )
    jobs = [(slovenia, slovenia / "LULC.gpkg", {"column": "LULC_NAME"})]
    jobs += [(modis, modis / "samples.csv", {"period": f"{y}-09/{y + 1}-08"}) for y in (2011, 2010)]
    for own in ("median", "stats", "monthly", "every:16", "stats,monthly"):
        models = (
            landloom.train(image, labels, features=own, validate=True, **more)
            for image, labels, more in jobs
        )
        row(
            f"`{own}`",
            *(f"{model.training['accuracy']['overall_accuracy']:.1%}" for model in models),
        )
    raw = landloom.train(slovenia / "ndvi.tif", jobs[0][1], validate=True, **jobs[0][2])
    row(
        "Every date as a band, clouds and all",
        f"{raw.training['accuracy']['overall_accuracy']:.1%}",
        "",
        "",
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (medians, tile, features, series)}
    WORK.mkdir(exist_ok=True)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
