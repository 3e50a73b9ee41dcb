"""Small and simulated crowds with known answers."""

import numpy as np
import pandas as pd

import landloom

MATERIALS = {
    "A": ["legend", "background", "high resolution", "false colour", "NDVI"],
    "B": ["legend", "background", "false colour", "high resolution", "NDVI"],
}


def table(**tasks):
    """Ratings from strings such as t1='yyn?', with a letter for each of the people a, b, c…"""
    words = {"y": "yes", "n": "no", "m": "maybe", "?": "cannot tell"}
    rows = [
        (task, chr(97 + index) if index < 26 else str(index), words.get(letter, letter))
        for task, letters in tasks.items()
        for index, letter in enumerate(letters)
        if letter != " "
    ]
    return pd.DataFrame(rows, columns=["task", "person", "label"])


def study(seed=0):
    """Simulated students and pupils, who gain 20 points on forests from high resolution alone."""
    random, legend, rows = np.random.default_rng(seed), landloom.read_legend("chile"), []
    leaves = [code for code in legend.codes if all(e.parent != code for e in legend)]
    truth = pd.Series(random.choice(leaves, 150), [f"p{n}" for n in range(150)])
    tops, ease = truth.map(lambda code: legend.roll_up(code, 1)), random.normal(0, 0.2, 150)
    for person in range(50):
        group, education = "AB"[person % 2], "university" if person < 32 else "school"
        chance = 0.55 + ease + random.normal(0, 0.04) - 0.15 * (education == "school")
        for cycle, material in enumerate(MATERIALS[group][: 5 if person < 32 else 2]):
            chance = chance + 0.05 * (material == "background")
            chance = chance + 0.2 * (material == "high resolution") * (tops == 200).to_numpy()
            right = random.random(150) < chance
            kin = [random.choice([c for c in leaves if c // 100 == top // 100]) for top in tops]
            label = np.where(random.random(150) < 0.7, truth, kin)
            wrong = [
                random.choice([c for c in leaves if c // 100 != top // 100][:9]) for top in tops
            ]
            about = {"cycle": cycle, "group": group, "education": education, "material": material}
            own = {
                "task": truth.index,
                "person": f"simulated-{person}",
                "label": np.where(right, label, wrong),
            }
            rows.append(
                pd.DataFrame(own | about | {"confidence": random.integers(1, 4, 150) + 2 * right})
            )
    return pd.concat(rows, ignore_index=True), truth


def models(truth):
    """Two simulated models at three sample sizes, right on a known number of tasks."""
    parts = [
        pd.DataFrame(
            {"task": truth.index, "label": np.where(np.arange(len(truth)) < right, truth, 0)}
        ).assign(model=name, samples=samples, training_seconds=samples / pace)
        for name, pace, counts in (
            ("two sources", 9, (30, 39, 45)),
            ("four sources", 4, (36, 60, 75)),
        )
        for samples, right in zip((50, 300, 600), counts, strict=True)
    ]
    return pd.concat(parts, ignore_index=True)
