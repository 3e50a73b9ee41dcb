"""`look` at 5,000 points on 24 dates of 2,048 pixels, against a `rasterio.sample` loop."""

import shutil

import numpy as np
import pandas as pd
import scenes
from measure import LANDLOOM, WORK, heading, peer, race, row

SIDE, DATES, POINTS = 2_048, 24, 5_000


def main():
    scene, folder = scenes.clover(), WORK / "looking"
    folder.mkdir(parents=True, exist_ok=True)
    for day in pd.date_range("2020-01-15", periods=DATES, freq="30D"):
        shutil.copyfile(scene.file(SIDE), folder / f"{day:%Y-%m-%d}.tif")
    whole = scene._replace(values=np.empty((0, SIDE, SIDE)))
    points = whole.points("looking", np.ones((SIDE, SIDE), "uint8"), POINTS)
    ours, theirs = WORK / "looked.csv", WORK / "sampled.csv"
    commands = {
        "Landloom": [*LANDLOOM, "look", folder, "--points", points, "-o", ours, "--overwrite"],
        "`rasterio.sample`": [*peer("sampling_points"), folder, points, theirs],
        "The same, with sorted points": [*peer("sampling_points"), folder, points, theirs, "sort"],
    }
    costs = race(commands.values())
    found, expected = (pd.read_csv(p).sort_values(["point", "time"]) for p in (ours, theirs))
    np.testing.assert_allclose(found["ndvi"], expected["ndvi"], atol=1e-6)
    heading(f"{POINTS:,} points, {DATES} dates, {len(scene.bands)} bands", "Tool", "Seconds", "MB")
    for name, cost in zip(commands, costs, strict=True):
        row(name, f"{cost.seconds:.1f}", f"{cost.megabytes:.0f}")


if __name__ == "__main__":
    main()
