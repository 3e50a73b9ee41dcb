"""How good the samples and intervals are, and how fast. Prints Markdown tables.

python benchmarks/estimating.py [variance] [intervals] [speed]
"""

import sys
from functools import partial

import numpy as np
import rasterio
import scenes
from affine import Affine
from measure import DATA, LANDLOOM, WORK, heading, peer, race, row
from scipy.ndimage import uniform_filter
from simulation import Lattice, Population, coverage, widening

import landloom

SCENES = {
    "Gewata": ("landsat7_gewata", "lulc_2011.tif", "training_polygons.gpkg"),
    "North Carolina": ("landsat7_north_carolina", "strata.tif", "landsat96_polygons.shp"),
}
DRAWS = 2000


def write(path, values, crs, transform, nodata):
    count, height, width = values.shape
    profile = {"count": count, "height": height, "width": width, "dtype": values.dtype}
    with rasterio.open(path, "w", crs=crs, transform=transform, nodata=nodata, **profile) as file:
        file.write(values)
    return path


def real_maps():
    """Yield forests' maps of the ground that has a wall-to-wall map, which stands for the truth."""
    for name, (folder, truth, polygons) in SCENES.items():
        folder = DATA / "imagery" / folder
        for training in ("random pixels", "polygons"):
            path = WORK / f"{name} {training}.tif"
            if not path.exists():
                classify(
                    folder,
                    folder / truth,
                    folder / polygons if training == "polygons" else None,
                    path,
                )
            yield f"{name}, {training}", path, folder / truth


def classify(folder, truth, polygons, path):
    image, codes = landloom.open_image(folder), landloom.open_image(truth).read()
    (values, valid), grid = image.read(), image.grid
    values = np.where(valid, values, 0).astype("float32")
    if polygons:
        model = landloom.train(image, polygons)
    else:
        means = uniform_filter(values, (1, 5, 5)) / uniform_filter(valid.astype("float32"), 5).clip(
            0.01
        )
        values = np.vstack([values, means])
    values[:, ~(valid & codes.valid)] = np.nan
    stack = write(WORK / "stack.tif", values, grid.crs, grid.transform, np.nan)
    if not polygons:
        labels = np.where(valid & codes.valid, codes.values[0], 0)
        model = landloom.train(
            stack, scenes.Scene("", values, (), grid).points("random", labels, 3000)
        )
    landloom.predict(
        stack,
        model,
        path,
        probabilities=path.with_suffix(".p.tif"),
        by_position=True,
        overwrite=True,
    )


def hidden_maps():
    """Yield maps that miss part of a rare class inside a stratum of 80% of the area."""
    random, place = np.random.default_rng(0), ("EPSG:6933", Affine(30, 0, 0, 0, -30, 0), 0)
    for hidden in (0.001, 0.003, 0.006, 0.012):
        mapped = random.choice(3, (1, 1000, 1000), p=[0.8, 0.19, 0.01])
        confusion = np.array([[0.96 - hidden, 0.04, hidden], [0.1, 0.9, 0], [0.15, 0.05, 0.8]])
        true = (random.random((*mapped.shape, 1)) > confusion.cumsum(axis=1)[mapped][..., :2]).sum(
            axis=-1
        )
        files = (
            write(WORK / f"{n}.tif", (v + 1).astype("uint8"), *place)
            for n, v in (("hiding", mapped), ("hidden", true))
        )
        yield f"Synthetic, {hidden:.1%} hidden", *files


def nonsense(path):
    """Return probabilities for a map that are overconfident, patchy and unrelated to anything."""
    grid = landloom.open_image(path).grid
    patches = np.random.default_rng(0).dirichlet(
        [0.2] * 4, (grid.height // 9 + 1, grid.width // 9 + 1)
    )
    values = patches.repeat(9, 0).repeat(9, 1)[: grid.height, : grid.width].transpose(2, 0, 1)
    return write(WORK / "nonsense.tif", values.astype("float32"), grid.crs, grid.transform, None)


def variance():
    columns = ("Default", "Same minimum", "Nonsense probabilities", "Each class, by code")
    heading("Variance of class areas, 600 points", "Map", *columns)
    for name, path, truth in real_maps():
        baseline = Population.of(path, truth, probabilities=False, minimum=50).variances()
        ours, same = Population.of(path, truth), Population.of(path, truth, minimum=50).variances()
        misled = Population.of(path, truth, probabilities=[nonsense(path)], minimum=50).variances()
        gains = zip(ours.codes, baseline / ours.variances(), baseline / same, strict=True)
        each = ", ".join(f"{code}: {gain:.2f} ({alike:.2f})" for code, gain, alike in gains)
        summed = [f"{baseline.sum() / v.sum():.2f}×" for v in (ours.variances(), same, misled)]
        row(name, f"**{summed[0]}**", *summed[1:], each)


def intervals(designs=("default", "by class", "simple random", "systematic")):
    columns = ("Area", "User's", "Producer's", "Textbook", "Widest", "Bias")
    heading(f"Intervals, {DRAWS:,} draws of 600 points", "Map", "Design", *columns)
    makers = {
        "default": Population.of,
        "by class": partial(Population.of, probabilities=False),
        "simple random": partial(Population.of, stratified=False),
        "systematic": Lattice.over,
    }
    # With no probabilities, the default design is by class.
    for maps, skipped in ((real_maps(), None), (hidden_maps(), "by class")):
        for name, path, truth in maps:
            for design in [design for design in designs if design != skipped]:
                population = makers[design](path, truth)
                row(name, design, *judge(population.simulate(DRAWS), population.truth()))


def judge(results, truth):
    shares = results["share"][:, 0]
    if shares.min() < 0 or not np.allclose(shares.sum(axis=1), 1):
        raise AssertionError("Areas are negative, or do not add up.")
    least = [f"{np.nanmin(coverage(results[k], truth[k])):.1%}" for k in truth]
    textbook = [
        (abs(r[:, 0] - truth[k]) <= 1.96 * r[:, 1]).sum(0) / np.isfinite(r[:, 0]).sum(0).clip(1)
        for k, r in results.items()
    ]
    widest = np.nanmax([widening(result)[truth["share"] > 0.05] for result in results.values()])
    bias = np.max(abs(shares.mean(axis=0) - truth["share"]) / shares.std(axis=0))
    return *least, f"{textbook[0].min():.1%}", f"{widest:.2f}×", f"{bias:.2f} SE"


def speed():
    heading("The 36,000² WorldCover tile", "Command", "Landloom", "Memory", "Times only reading it")
    tile = next((DATA / "imagery" / "landcover_maps").glob("ESA*.tif"))
    sample = [*LANDLOOM, "sample", tile, "--size", 600, "-o", WORK / "sample.gpkg", "--overwrite"]
    read, *ours = race([[*peer("read"), tile], [*LANDLOOM, "areas", tile], sample], rounds=11)
    for name, cost in zip(("`areas`", "`sample`"), ours, strict=True):
        row(
            name,
            f"{cost.seconds:.1f} s",
            f"{cost.megabytes:.0f} MB",
            f"**{cost.seconds / read.seconds:.2f}×** of {read.seconds:.1f} s",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (variance, intervals, speed)}
    WORK.mkdir(exist_ok=True)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
