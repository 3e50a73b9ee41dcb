"""Encoders, the guide and layouts on EuroSAT, beside their peers. Name parts to run only those."""

import shutil
import sys
import time
import zipfile

import numpy as np
import scenes
from measure import DATA, LANDLOOM, WORK, heading, peer, race, row, run, scaled
from sklearn.decomposition import PCA
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import scale

import landloom
from landloom.manifold import Guide

EUROSAT, VECTORS = WORK / "eurosat", WORK / "eurosat.parquet"
BANDS_13 = DATA / "imagery" / "eurosat_ms"


def embed(source, output, *options):
    return [*LANDLOOM, "embed", source, "-o", output, "--overwrite", *options]


def unpack():
    if not EUROSAT.exists():
        for path in (DATA / "imagery" / "eurosat_rgb").glob("*.zip"):
            zipfile.ZipFile(path).extractall(EUROSAT)
    if not VECTORS.exists():
        run(*embed(EUROSAT, VECTORS))


def labelled(path):
    vectors = landloom.read_vectors(path)
    folders = [name.split("/")[0] for name in vectors.ids]
    return vectors.values, np.unique(folders, return_inverse=True)[1]


def ten_nearest(points):
    return NearestNeighbors(n_neighbors=10).fit(points).kneighbors(return_distance=False)


def accuracies(vectors, truth):
    """Of the ten neighbours' vote: as they are, and standardised, reduced and half whitened."""
    pca = PCA(min(64, vectors.shape[1]), random_state=0)
    reduced = pca.fit_transform(scale(vectors.astype(float))) / pca.explained_variance_**0.25
    votes = (np.eye(10)[truth[ten_nearest(space)]].sum(axis=1) for space in (vectors, reduced))
    return [f"{(count.argmax(axis=1) == truth).mean():.3f}" for count in votes]


def encoders():
    heading("Encoders", "Patches", "Encoder", "Seconds", "Memory", "Accuracy", "Reduced")
    other, theirs = WORK / "other.parquet", [*peer("resnet"), EUROSAT]
    commands = [
        embed(EUROSAT, VECTORS),
        [*theirs, 16, WORK / "r.npy"],
        [*theirs, 1_016, WORK / "r.npy"],
    ]
    ours, tiny, part = race(commands)
    seconds = scaled(tiny, part, 1_000 / 26_984)
    row(
        "RGB",
        "`resnet`",
        f"{ours.seconds:.1f}",
        f"{ours.megabytes:.0f} MB",
        *accuracies(*labelled(VECTORS)),
    )
    row(
        "RGB",
        "PyTorch at 224 px",
        f"{seconds:.0f}, **{seconds / ours.seconds:.1f}×**",
        f"{part.megabytes:.0f} MB",
        "",
        "",
    )
    for name, source, *options in [
        ("RGB", EUROSAT, "--encoder", "filters"),
        ("RGB", EUROSAT, "--encoder", "mean"),
        ("13 bands", BANDS_13, "--encoder", "resnet"),
        ("13 bands", BANDS_13, "--encoder", "resnet", "--bands", "4,3,2"),
        ("13 bands", BANDS_13, "--encoder", "filters"),
        ("13 bands", BANDS_13, "--encoder", "mean"),
    ]:
        cost = run(*embed(source, other, *options))
        row(
            name,
            f"`{' '.join(options[1:])}`",
            f"{cost.seconds:.1f}",
            f"{cost.megabytes:.0f} MB",
            *accuracies(*labelled(other)),
        )


def autoencoder():
    heading("Autoencoder", "Patches", "Epochs", "Seconds", "Memory", "Accuracy", "Reduced")
    for name, source, epochs in (("13 bands", BANDS_13, 15), ("RGB", EUROSAT, 1)):
        cost = run(
            *embed(source, WORK / "other.parquet", "--encoder", "autoencoder", "--epochs", epochs)
        )
        row(
            name,
            epochs,
            f"{cost.seconds:.0f}",
            f"{cost.megabytes:.0f} MB",
            *accuracies(*labelled(WORK / "other.parquet")),
        )


def guide():
    (vectors, truth), marks = labelled(VECTORS), (100, 500, 1_000, 2_000)
    heading("The guide", "Asked", *map(str, marks), "Update", "Questions")
    for name, totals in (("20 at a time", range(20, 2_001, 20)), ("Only four times", marks)):
        shares, updates, questions = [], [], []
        for seed in range(5):
            helper = Guide(vectors, seed)
            for size, total in zip(np.diff([0, *totals]), totals, strict=True):
                start = time.perf_counter()
                rows = helper.ask(size)
                asked = time.perf_counter()
                helper.tell(rows, truth[rows])
                right = (helper.predict() == truth).mean()
                updates.append(time.perf_counter() - asked)
                questions.append(asked - start)
                shares += [right] * (total in marks)
        means = (f"{share:.1%}" for share in np.reshape(shares, (5, 4)).mean(axis=0))
        row(name, *means, *(f"{1000 * np.median(times):.0f} ms" for times in (updates, questions)))


def layouts():
    heading("Layouts", "Patches", "By", "The call", "The process", "Memory", "Neighbours kept")
    vectors, given, made = labelled(VECTORS)[0], WORK / "vectors.npy", WORK / "layout.npz"
    branch = vectors[np.random.default_rng(0).choice(len(vectors), 3_000, replace=False)]
    tsne = ["tsne", "opentsne", "opentsne-threads"]
    for space, names in ((branch, tsne), (vectors, [*tsne, "umap", "umap-learn"])):
        np.save(given, space)
        true = ten_nearest(space)
        for name in names:
            if "umap" in name or name == "tsne":  # so that what can be compiled once has been
                np.save(WORK / "few.npy", vectors[::5])
                run(*peer("laying_out"), name, WORK / "few.npy", made)
            cost, result = run(*peer("laying_out"), name, given, made), np.load(made)
            kept = (true[:, :, None] == ten_nearest(result["points"])[:, None]).sum() / true.size
            times = (f"{result['seconds']:.2f} s", f"{cost.seconds:.1f} s")
            row(f"{len(space):,}", name, *times, f"{cost.megabytes:.0f} MB", f"{kept:.3f}")


def tile():
    heading("Adding a scene of ten bands", "Side", "Patches", "Seconds", "Memory", "On disk")
    for side in (3_472, scenes.TILE):
        shutil.rmtree(project := WORK / "project", ignore_errors=True)
        landloom.Project.create(project).close()
        cost = run(*LANDLOOM, "add", project, scenes.clover().file(side))
        size = sum(path.stat().st_size for path in project.rglob("*")) / 2**20
        row(
            f"{side:,}",
            f"{(-(-side // 64)) ** 2:,}",
            f"{cost.seconds:.0f}",
            f"{cost.megabytes:.0f} MB",
            f"{size:.0f} MB",
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (encoders, guide, layouts, tile, autoencoder)}
    WORK.mkdir(exist_ok=True)
    unpack()
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
