"""Landloom's maps against its peers', file to file, in fresh processes. Prints Markdown tables.

python benchmarks/classifying.py [forests] [wide] [likelihood] [small] [huge]
"""

import pickle
import shutil
import sys
import tempfile
from pathlib import Path

import geopandas
import numpy as np
import rasterio
import scenes
from measure import DATA, LANDLOOM, WORK, heading, peer, race, row, run, scaled
from scenes import CLOVER, GEWATA, TILE
from sklearn.cluster import MiniBatchKMeans
from sklearn.ensemble import RandomForestClassifier

import landloom
from landloom.classifiers.training import collect_training

MAP, PEER_MAP = WORK / "map.tif", WORK / "peer.tif"
PART, TINY = 2048, 64


class Job:
    """A scene and a forest, trained alike for Landloom and its peers."""

    def __init__(self, name, scene, labels):
        self.name, self.scene = name, scene
        self.model, self.pickle = WORK / f"{name}.model", WORK / f"{name}.pickle"
        image, labels = landloom.open_image(scene.file()), landloom.read_labels(labels)
        landloom.train(image, labels, self.model, overwrite=True)
        self.data = collect_training(image, labels)
        self.forest = RandomForestClassifier(100, random_state=0, n_jobs=2)
        self.pickle.write_bytes(pickle.dumps(self.forest.fit(self.data.values, self.data.codes)))

    def ours(self, side):
        return predicting(self.scene.file(side), self.model)

    def script(self, side):
        return [*peer("plain_script"), "predict", self.scene.file(side), self.pickle, PEER_MAP]

    def train_orfeo(self):
        fields = [f"v{band}" for band in range(len(self.scene.bands))]
        frame = geopandas.GeoDataFrame(
            {
                "code": self.data.codes.astype("int32"),
                **dict(zip(fields, self.data.values.T.astype(float), strict=True)),
            },
            geometry=geopandas.points_from_xy(*self.data.cells.T),
            crs=self.scene.grid.crs,
        )
        frame.to_file(WORK / "samples.shp")
        settings = "-classifier rf -classifier.rf.nbtrees 100 -classifier.rf.max 25 "
        settings += "-classifier.rf.min 2 -classifier.rf.acc 0 -cfield code -feat"
        files = ["-io.vd", WORK / "samples.shp", "-io.out", WORK / "orfeo.txt"]
        run("otbcli_TrainVectorClassifier", *files, *settings.split(), *fields)

    def orfeo(self, side):
        files = ["-in", self.scene.file(side), "-model", WORK / "orfeo.txt"]
        output = f"{PEER_MAP}?&gdal:co:COMPRESS=DEFLATE&gdal:co:TILED=YES"
        return ["otbcli_ImageClassifier", *files, "-out", output, "uint8"]

    def wrong_labels(self):
        """Count the pixels of the last map that differ from the plain vote of the same trees."""
        values = self.scene.values
        pixels = np.ascontiguousarray(values.reshape(len(values), -1).T, np.float32)
        votes = np.zeros((len(pixels), self.forest.n_classes_), np.uint8)
        for tree in self.forest:
            votes[np.arange(len(pixels)), tree.predict(pixels).astype(int)] += 1
        truth = self.forest.classes_[votes.argmax(axis=1)].reshape(values.shape[1:])
        with rasterio.open(MAP) as dataset:
            return sum(
                np.count_nonzero(dataset.read(1, window=window) != scenes.mirrored(truth, window))
                for _, window in dataset.block_windows(1)
            )


def predicting(image, model):
    return [*LANDLOOM, "predict", image, "--model", model, "-o", MAP, "--overwrite"]


def versus(seconds, ours):
    return f"{seconds:,.{2 if seconds < 10 else 0}f} s, **{seconds / ours.seconds:.1f}×**"


def forests():
    heading(
        f"Forests on {TILE:,}² pixels",
        "Forest",
        "Nodes a tree",
        "Landloom",
        "Memory",
        "scikit-learn script",
        "Orfeo ToolBox",
        "Labels unlike the vote",
    )
    gewata = scenes.gewata()
    for job in (
        Job("Small", scenes.clover(), CLOVER / "train_polys7.shp"),
        Job("Large", gewata, GEWATA / "training_polygons.gpkg"),
        Job("Noisy", gewata, gewata.points("noisy", scenes.gewata_map(), 10_000)),
    ):
        run(*job.ours(TINY))
        ours, tiny, part = race([job.ours(TILE), job.script(TINY), job.script(PART)])
        script, orfeo = versus(scaled(tiny, part, (PART / TILE) ** 2), ours), "not installed"
        if shutil.which("otbcli_ImageClassifier"):
            job.train_orfeo()
            tiny, part = race([job.orfeo(TINY), job.orfeo(PART)], rounds=1)
            orfeo = versus(scaled(tiny, part, (PART / TILE) ** 2), ours)
        nodes = f"{np.mean([tree.tree_.node_count for tree in job.forest]):,.0f}"
        row(
            job.name,
            nodes,
            f"{ours.seconds:.1f} s",
            f"{ours.megabytes:.0f} MB",
            script,
            orfeo,
            job.wrong_labels(),
        )


def wide():
    heading(
        "Float bands and many classes",
        "Case",
        "Side",
        "Landloom",
        "Memory",
        "scikit-learn script",
        "Labels unlike the vote",
    )
    gewata, truth = scenes.gewata(), scenes.gewata_map()
    pixels = gewata.values.reshape(6, -1).T.astype(np.float32)
    clusters = MiniBatchKMeans(40, random_state=0).fit(pixels[::50]).predict(pixels) + 1
    for name, bands, codes, side in (
        ("6 float bands", 6, truth, 3072),
        ("64 float bands", 64, truth, 3072),
        ("200 float bands", 200, truth, 2048),
        ("40 classes", None, clusters.reshape(truth.shape), 3072),
    ):
        scene = gewata.widened(bands) if bands else gewata
        job = Job("wide", scene, scene.points("wide", codes, 10_000))
        run(*job.ours(TINY))
        (ours,), script = race([job.ours(side)]), run(*job.script(side))
        row(
            name,
            f"{side:,}",
            f"{ours.seconds:.1f} s",
            f"{ours.megabytes:.0f} MB",
            versus(script.seconds, ours),
            job.wrong_labels(),
        )


def grass_session(folder, image, labels):
    """Import a scene into GRASS's own format, and return the command that classifies it."""
    run("grass", "-c", image, "-e", folder / "place")
    inside = ["grass", folder / "place" / "PERMANENT", "--exec"]
    run(*inside, "r.in.gdal", f"input={image}", "output=scene")
    run(*inside, "v.import", f"input={labels}", "output=labels")
    run(*inside, "v.to.rast", "input=labels", "output=labels", "use=attr", "attribute_column=code")
    with rasterio.open(image) as dataset:
        bands = ",".join(f"scene.{band}" for band in dataset.indexes)
    group = ["group=all", "subgroup=all"]
    run(*inside, "i.group", *group, f"input={bands}")
    run(*inside, "i.gensig", *group, "trainingmap=labels", "signaturefile=classes")
    return [*inside, "i.maxlik", *group, "signaturefile=classes", "output=map", "--overwrite"]


def likelihood():
    heading(
        f"Maximum likelihood on {TILE:,}² pixels",
        "Scene",
        "Landloom",
        "Memory",
        "GRASS i.maxlik, own format",
        "Only reading and writing",
    )
    for name, scene, polygons, column in (
        ("Gewata: 6 bands, 3 classes", scenes.gewata(), GEWATA / "training_polygons.gpkg", "Class"),
        ("Red Clover: 10 bands, 7 classes", scenes.clover(), CLOVER / "train_polys7.shp", "class"),
    ):
        model, image = WORK / "likelihood.model", scene.file(TILE)
        landloom.train(scene.file(), polygons, model, method="max-likelihood", overwrite=True)
        run(*predicting(scene.file(TINY), model))
        with tempfile.TemporaryDirectory(dir=WORK) as folder:
            commands = [predicting(image, model), [*peer("read_and_write"), image, PEER_MAP]]
            if shutil.which("grass"):
                frame = geopandas.read_file(polygons)
                frame = frame.assign(code=frame[column].factorize()[0] + 1)[["code", "geometry"]]
                frame.to_file(Path(folder) / "labels.shp")
                commands.append(grass_session(Path(folder), image, Path(folder) / "labels.shp"))
            ours, limit, *grass = race(commands)
        against = versus(grass[0].seconds, ours) if grass else "not installed"
        floor = f"{limit.seconds:.1f} s; Landloom takes {ours.seconds / limit.seconds:.2f}× that"
        row(name, f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB", against, floor)


def small():
    heading(
        "Small scenes, start-up included",
        "Scene",
        "Command",
        "Landloom",
        "scikit-learn script",
        "First run, compiling",
    )
    amazon = DATA / "imagery" / "s2_amazon_village"
    for name, scene, polygons, column in (
        (
            "Amazon, 247 × 237",
            scenes.Scene.read("amazon", amazon / "sen2.tif"),
            amazon / "training_polygons.gpkg",
            "class",
        ),
        ("Red Clover, 650 × 651", scenes.clover(), CLOVER / "train_polys7.shp", "class"),
        ("Gewata, 1,548 × 1,177", scenes.gewata(), GEWATA / "training_polygons.gpkg", "Class"),
    ):
        job, image = Job("little", scene, polygons), scene.file()
        classify = [*LANDLOOM, "classify", image, "--labels", polygons, "-o", MAP, "--overwrite"]
        for verb, commands in (
            (
                "classify",
                [classify, [*peer("plain_script"), "classify", image, polygons, column, PEER_MAP]],
            ),
            ("predict", [job.ours(None), job.script(None)]),
        ):
            with tempfile.TemporaryDirectory() as empty:
                first = run(*commands[0], NUMBA_CACHE_DIR=empty)
            ours, script = race(commands, rounds=9)
            row(
                name,
                f"`{verb}`",
                f"{ours.seconds:.2f} s",
                versus(script.seconds, ours),
                f"{first.seconds:.1f} s",
            )
    row("", "`--help`", f"{race([[*LANDLOOM, '--help']])[0].seconds:.2f} s", "", "")


def huge():
    """The larger scene has ten times the pixels, and takes 8 GB of disk."""
    heading("Growth with the scene", "Scene", "Command", "Landloom", "Memory")
    scene, polygons = scenes.gewata(), GEWATA / "training_polygons.gpkg"
    job = Job("Large", scene, polygons)
    classify = [*LANDLOOM, "classify", "--labels", polygons, "-o", MAP, "--overwrite"]
    extras = ["--report", WORK / "report.html", "--confidence", WORK / "confidence.tif"]
    extras += ["--probabilities", WORK / "probabilities.tif"]
    sample = [*LANDLOOM, "sample", MAP, "--size", 600, "-o", WORK / "sample.gpkg", "--overwrite"]
    for side in (TILE, 34_722):
        everything = [*classify, *extras, scene.file(side)]
        for verb, command in (
            ("`predict`", job.ours(side)),
            ("`classify` with report, confidence and probabilities", everything),
            ("`sample`, using those probabilities", sample),
        ):
            cost = run(*command)
            row(f"{side:,}²", verb, f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (forests, wide, likelihood, small, huge)}
    WORK.mkdir(exist_ok=True)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
