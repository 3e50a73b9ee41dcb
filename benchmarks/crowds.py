"""Consensus on ten public sets and on simulated crowds, and speed. Name parts to run only those."""

import statistics
import sys
import time
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from measure import DATA, LANDLOOM, WORK, heading, peer, race, row, run

import landloom
from landloom.crowd import Crowd, StoppingRule, simulate_crowd
from landloom.crowd.skill import Settings, fit_skill
from landloom.crowd.votes import Votes

SETS = DATA / "crowd" / "benchmarks"
PEERS = pd.read_csv(SETS / "peers.csv", index_col=0)
GAME = {"ratings": 4_547_038, "tasks": 165_439, "people": 2_783}


@cache
def load(name):
    ratings = pd.read_csv(SETS / name / "ratings.csv").drop_duplicates()
    return ratings, pd.read_csv(SETS / name / "truth.csv", index_col="task")["label"]


def scored(ratings, truth, gold=None, **options):
    """The labels of the tasks with a known class that is not gold, and whether each is right."""
    labels = landloom.consensus(ratings, gold=gold, **options).labels
    labels = labels.set_index(labels["task"].astype(int))
    labels = labels[labels.index.isin(truth.index) & ~labels["gold"]]
    return labels.assign(right=(labels["label"] == truth[labels.index]).fillna(False).astype(bool))


def table(title, columns, rows):
    heading(title, "Set", *columns)
    rows = pd.DataFrame(rows, columns).T
    for name, values in [*rows.iterrows(), ("**Mean**", rows.mean())]:
        row(name, *(f"{value:.1%}" for value in values))


def left_out():
    """Each set's accuracy with the settings that are best on the other nine."""
    grid = [
        Settings(*own) for own in product((0.3, 0.6), (0.7, 0.8), (3, 5, 8), (0.3, 0.4, 0.5, 0.6))
    ]
    found = {}
    for name in PEERS.index:
        ratings = landloom.read_ratings(load(name)[0], gold=load(name)[1])
        votes, known = Votes(ratings), ratings.gold >= 0
        labels = (fit_skill(votes, own).probabilities.argmax(axis=0) for own in grid)
        found[name] = [(own == ratings.gold)[known].mean() for own in labels]
    accuracy = pd.DataFrame(found)
    gains, results = accuracy - PEERS["majority"], {}
    for name in accuracy:
        others = gains.drop(columns=name)
        # The best mean among those that lose at most a point to the majority on any set.
        results[name] = accuracy[name][others[others.min(axis=1) > -0.01].mean(axis=1).idxmax()]
    return results


def accuracy():
    others, rows = left_out(), {}
    for name, known in PEERS.iterrows():
        ours = (
            scored(*load(name), method=method)["right"].mean()
            for method in ("dawid-skene", "skill")
        )
        rows[name] = [known["majority"], known["ebcc"], *ours, others[name]]
    table("Accuracy", ["Majority", "EBCC", "`dawid-skene`", "`skill`", "Left out"], rows)


def confidence():
    def figures(labels):
        sure = labels["confidence"] >= 0.9
        return [
            labels["right"].mean(),
            labels["confidence"].mean(),
            sure.mean(),
            labels["right"][sure].mean(),
        ]

    rows = {}
    for name in PEERS.index:
        ratings, truth = load(name)
        draws = [
            figures(scored(ratings, truth, truth.sample(50, random_state=n))) for n in range(20)
        ]
        rows[name] = [*pd.DataFrame(draws).mean(), *figures(scored(ratings, truth))[2:]]
    columns = ["Right", "Mean confidence", "Given 0.9", "Of those, right"]
    table("Confidence", [*columns, "No gold: given 0.9", "No gold: right"], rows)


def shared():
    heading(
        "Shared errors",
        "Gold tasks",
        "Majority",
        "`dawid-skene`",
        "`skill`",
        "Majority's errors put right",
        "Newly wrong",
    )
    for gold, everyone in (
        (0, True),
        (20, True),
        (50, True),
        (100, True),
        (50, False),
        (200, False),
    ):
        draws = []
        for seed in range(10):
            made = simulate_crowd(
                3_000, 10, Crowd(shared_error=0.4), gold=gold * everyone, seed=seed
            )
            truth = made.truth.set_index("task")["label"]
            majority, plain, ours = (
                scored(made.ratings, truth, truth[:gold] if gold else None, method=method)["right"]
                for method in ("majority", "dawid-skene", "skill")
            )
            draws.append(
                [own.mean() for own in (majority, plain, ours, ours[~majority], ~ours[majority])]
            )
        rated = "" if not gold else ", rated by all" if everyone else ", rated like any task"
        row(f"{gold}{rated}", *(f"{value:.1%}" for value in np.mean(draws, axis=0)))


def replay(ratings, truth, seed, rule=None):
    """Reveal each task's ratings in a random order, for as long as the rule wants another."""
    rule, ratings = rule or StoppingRule(), ratings.sample(frac=1, random_state=seed)
    turn, tasks = ratings.groupby("task").cumcount(), ratings["task"]
    shown = turn < rule.least
    while True:
        labels = landloom.consensus(ratings[shown], rule=rule).labels
        wanted = labels["task"][rule.wants_rating(labels["confidence"], labels["votes"])].astype(
            int
        )
        more = tasks.isin(wanted) & (turn == shown.groupby(tasks).transform("sum"))
        if not more.any():
            return scored(ratings[shown], truth)["right"].mean(), shown.mean()
        shown |= more


def stopping():
    rows = {
        name: [
            known["majority"],
            *np.mean([replay(*load(name), seed) for seed in range(30)], axis=0),
        ]
        for name, known in PEERS.query("ratings >= 10 * tasks").iterrows()
    }
    table("Stopping", ["Majority of all", "The rule", "Ratings used"], rows)


def game(times=1):
    """Write a game of the study's size: plain, and with maybe, repeats, times and gold."""
    plain, full, gold = (WORK / f"game-{name}-{times}.csv" for name in ("plain", "full", "gold"))
    for path, options in ((plain, {"maybe": 0, "repeats": 0}), (full, {})):
        if not path.exists():
            crowd = Crowd(GAME["people"], activity=2.2, **options)
            tasks = round(GAME["tasks"] * times)
            made = simulate_crowd(tasks, GAME["ratings"] / GAME["tasks"], crowd)
            ratings = made.ratings.rename(columns={"person": "worker"})
            if path == plain:
                ratings = ratings[["task", "worker", "label"]].assign(
                    worker=ratings["worker"].cat.codes
                )
            ratings.to_csv(path, index=False)
            made.truth.head(342).to_csv(gold, index=False)
    return plain, full, gold


def speed():
    (plain, full, gold), made = game(), WORK / "crowd-kit.npz"
    ratings, calls = pd.read_csv(plain), []
    methods = [{"method": "dawid-skene", "rounds": 20}, {}, {"gold": gold}]
    landloom.consensus(ratings[:999])
    for _ in range(3):
        theirs = run(*peer("crowd_kit"), plain, made)
        calls.append([float(np.load(made)["seconds"])])
        for options in methods:
            start = time.perf_counter()
            landloom.consensus(ratings, **options)
            calls[-1].append(time.perf_counter() - start)
    base, *ours = map(statistics.median, zip(*calls, strict=True))
    their_labels = pd.Series(np.load(made)["labels"], np.load(made)["tasks"])
    alike = scored(ratings, their_labels, **methods[0])["right"].mean()
    print(f"\nLabels like crowd-kit's: {alike:.3%}")
    heading("Speed", "Work", "The call", "File to file", "Memory")
    row(
        "crowd-kit, 20 rounds",
        f"{base:.1f} s",
        f"{theirs.seconds:.1f} s",
        f"{theirs.megabytes:.0f} MB",
    )
    label = [*LANDLOOM, "consensus", "-o", WORK / "labels.csv", "--overwrite"]
    report = [*LANDLOOM, "volunteers", "--report", WORK / "report.html", "--overwrite", "--gold"]
    tenth = game(0.1)
    commands = {
        "`dawid-skene`, 20 rounds": [*label, plain, "--method", "dawid-skene", "--rounds", 20],
        "`skill`": [*label, plain],
        "`skill` with 342 gold tasks": [*label, plain, "--gold", gold],
        "`volunteers --report`, with gold, maybe, repeats and times": [*report, gold, full],
        "The same on a tenth of the tasks": [*report, tenth[2], tenth[1]],
    }
    for index, (name, cost) in enumerate(zip(commands, race(commands.values()), strict=True)):
        call = f"{ours[index]:.2f} s, **{base / ours[index]:.1f}×**" if index < len(ours) else ""
        row(name, call, f"{cost.seconds:.1f} s", f"{cost.megabytes:.0f} MB")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (accuracy, confidence, shared, stopping, speed)}
    WORK.mkdir(exist_ok=True)
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
