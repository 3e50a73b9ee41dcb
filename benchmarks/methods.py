"""Each method's map against its peers', file to file, in fresh processes. Prints Markdown tables.

python benchmarks/methods.py [--side PIXELS] [METHOD ...]
"""

import argparse
import pickle
import shutil

import geopandas
import numpy as np
import rasterio
import scenes
from classifying import MAP, PEER_MAP, TINY, predicting, versus
from measure import WORK, heading, peer, race, row, run, scaled
from scenes import CLOVER, GEWATA, TILE
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import landloom
from landloom.classifiers.methods import make_method
from landloom.classifiers.methods.svm import thin
from landloom.classifiers.training import collect_training

MODEL, PICKLE, ORFEO_MODEL = WORK / "method.model", WORK / "method.pickle", WORK / "orfeo.txt"
# The side of the part on which the peers are timed.
PARTS = {
    "min-distance": 4096,
    "cart": 4096,
    "svm": 1024,
    "nearest": 1024,
    "neural": 4096,
    "boosting": 1024,
}
# Orfeo ToolBox has no minimum distance, and boosts only two classes.
ORFEO = {
    "cart": "dt -classifier.dt.max 25 -classifier.dt.min 20",
    "svm": "libsvm -classifier.libsvm.k rbf -classifier.libsvm.c 10 -classifier.libsvm.gamma {}",
    "nearest": "knn -classifier.knn.k 5",
    "neural": "ann -classifier.ann.sizes 64 -classifier.ann.iter 100",
}


def fit_peer(name, values, codes):
    """Return scikit-learn's estimator of the same model, and the pixels that it learnt from."""
    ours, labels = make_method(name).fit(values, codes), np.unique(codes, return_inverse=True)[1]
    scaler, kept = StandardScaler().fit(values), np.arange(len(codes))
    if name == "boosting":
        return ours.booster_, kept
    if name == "neural":
        return make_pipeline(scaler, ours.network_), kept
    if name == "cart":
        tree = DecisionTreeClassifier(min_samples_leaf=ours.min_leaf_, random_state=0)
        return tree.fit(values, labels), kept
    if name == "svm":
        kept = thin(labels, ours.svm_pixels, np.random.RandomState(0))
        last = SVC(C=10, gamma="auto")
    else:
        last = KNeighborsClassifier(ours.neighbours_) if name == "nearest" else NearestCentroid()
    return make_pipeline(scaler, last.fit(scaler.transform(values[kept]), labels[kept])), kept


def train_orfeo(name, scene, data, kept):
    """Train on the same pixels, standardised alike, and return the file of that scaling."""
    fields = [f"v{band}" for band in range(len(scene.bands))]
    columns = dict(zip(fields, data.values[kept].T.astype(float), strict=True))
    frame = geopandas.GeoDataFrame(
        {"code": data.codes[kept].astype("int32"), **columns},
        geometry=geopandas.points_from_xy(*data.cells[kept].T),
        crs=scene.grid.crs,
    )
    frame.to_file(samples := WORK / "samples.shp")
    statistics = "".join(
        f'<Statistic name="{kind}">'
        + "".join(f'<StatisticVector value="{value}"/>' for value in values)
        + "</Statistic>"
        for kind, values in (("mean", data.values.mean(0)), ("stddev", data.values.std(0)))
    )
    scaling = WORK / "scaling.xml"
    scaling.write_text(f'<?xml version="1.0"?><FeatureStatistics>{statistics}</FeatureStatistics>')
    files = ["-io.vd", samples, "-io.stats", scaling, "-io.out", ORFEO_MODEL]
    own = ORFEO[name].format(1 / len(fields)).split()
    settings = ["-classifier", *own, "-cfield", "code", "-feat", *fields]
    run("otbcli_TrainVectorClassifier", *files, *settings)
    return scaling


def orfeo(image, scaling):
    files = ["-in", image, "-imstat", scaling, "-model", ORFEO_MODEL]
    output = f"{PEER_MAP}?&gdal:co:COMPRESS=DEFLATE&gdal:co:TILED=YES"
    return ["otbcli_ImageClassifier", *files, "-out", output, "uint8"]


def script(image):
    return [*peer("threaded_script"), image, PICKLE, PEER_MAP]


def unlike(side):
    """Count the pixels in which the script's last map differs from that corner of Landloom's."""
    with rasterio.open(MAP) as ours, rasterio.open(PEER_MAP) as theirs:
        return np.count_nonzero(ours.read(1, window=((0, side), (0, side))) != theirs.read(1))


def measure(name, scene, labels, side):
    image, labels = landloom.open_image(scene.file()), landloom.read_labels(labels)
    landloom.train(image, labels, MODEL, method=name, overwrite=True)
    data = collect_training(image, labels)
    estimator, kept = fit_peer(name, data.values.astype(np.float32), data.codes)
    PICKLE.write_bytes(pickle.dumps((estimator, np.unique(data.codes))))
    corner = min(PARTS[name], side)
    tiny, part, whole, share = *map(scene.file, (TINY, corner, side)), (corner / side) ** 2
    run(*predicting(tiny, MODEL))
    limit, ours = race([[*peer("read_and_write"), whole, PEER_MAP], predicting(whole, MODEL)])
    rounds = 3 if corner > 1024 else 1
    scripted = versus(scaled(*race([script(tiny), script(part)], rounds), share), ours)
    differing = f"{unlike(corner):,} of {corner**2:,}"
    toolbox = "not installed" if name in ORFEO else "has none"
    if name in ORFEO and shutil.which("otbcli_ImageClassifier"):
        scaling = train_orfeo(name, scene, data, kept)
        small = min(corner, 256 if name == "nearest" else 2048)  # it searches by brute force
        costs = race([orfeo(tiny, scaling), orfeo(scene.file(small), scaling)], rounds=1)
        toolbox = versus(scaled(*costs, (small**2 - TINY**2) / side**2), ours)
    own = f"{ours.seconds:.1f} s", f"{ours.megabytes:.0f} MB"
    row(f"`{name}`", *own, scripted, toolbox, f"{ours.seconds / limit.seconds:.2f}×", differing)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--side", type=int, default=TILE)
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=", ".join(PARTS))
    given = parser.parse_args()
    for title, scene, labels in (
        ("Gewata: 6 bands, 3 classes", scenes.gewata(), GEWATA / "training_polygons.gpkg"),
        ("Red Clover: 10 bands, 7 classes", scenes.clover(), CLOVER / "train_polys7.shp"),
    ):
        heading(
            f"{title}, {given.side:,}² pixels",
            "Method",
            "Landloom",
            "Memory",
            "scikit-learn script",
            "Orfeo ToolBox",
            "Time over only reading and writing",
            "Labels unlike the script's",
        )
        for name in given.methods or PARTS:
            measure(name, scene, labels, given.side)
