"""200 simulated volunteers at once, on a small campaign and on one as large as Cropland Capture.

python benchmarks/campaigns.py [sqlite] [postgresql] [--seconds 30]
"""

import argparse
import asyncio
import json
import shutil
import sys
import time
from contextlib import ExitStack
from itertools import repeat

import numpy as np
from measure import HERE, WORK, heading, row
from sqlalchemy import bindparam, update

from landloom import Project, open_image
from landloom.crowd import Crowd, simulate_crowd
from landloom.geodata.grid import LON_LAT
from landloom.geodata.legends import read_legend
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.members import enrol
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.settling import settle

sys.path.append(str(HERE.parent / "tests"))
from accounts import log_in
from browsing import Server
from loading import Browser, Load
from postgres import running_postgres

IMAGERY = HERE.parent / "src/landloom/demo_data/imagery"
PLAYERS, UNRATED, GOLD = 200, 40_000, 200
SIZES = {"small": (276, 10_000, PLAYERS), "large": (165_439 - UNRATED, 4_547_038, 2_783)}
"""Rated tasks, ratings and people."""
DIGESTS = {"pace": "pace", "tasks": "tasks", "crowd": "crowd", "places": "map/places"}
DIGESTS |= {"states": "map/states", "work-report": "reports/work.html"}
PACES = {"300 a second": (300, False), "flat out": (0, False), "flat out, with pictures": (0, True)}


def past_ratings(rated, count, people):
    crowd = Crowd(people=people, activity=1.5)
    made = simulate_crowd(rated, 1.005 * count / rated, crowd, classes=["0", "1"])
    table = made.ratings.tail(count)
    choices = table["label"].astype(str).map({"0": "[0]", "1": "[1]", "maybe": '["maybe"]'})
    table = table.assign(choices=choices, task=table["task"].factorize()[0] + 1)
    return table.assign(person=table["person"].factorize()[0] + 1)


def store_history(project, past):
    """Store what play would have left, without the hours that it would take."""
    number = past.groupby("person").cumcount() + 1
    again, columns = past.duplicated(["task", "person"]), tables.ratings.c.keys()[1:-3]
    values = (
        *((past["person"] * tables.TICKETS + number).tolist(), repeat(1)),
        *(past["person"].tolist(), past["task"].tolist(), repeat("work"), repeat(0)),
        *(past["choices"].tolist(), again.tolist(), repeat(False), repeat(1)),
        *((time.time() - np.arange(len(past))[::-1] * 3).tolist(), past["seconds"].tolist()),
    )
    project.store.add_many(tables.ratings, columns, list(zip(*values, strict=False)))
    counts = past[~again].groupby(["task", "choices"]).size().unstack(fill_value=0)
    tasks = [
        {"key": task, "taken": no + yes + maybe, "tally": {"0": no, "1": yes, "maybe": maybe}}
        for task, no, yes, maybe in counts[["[0]", "[1]", '["maybe"]']].itertuples()
    ]
    members = [
        {"key": member, "progress": {"dealt": count, "answered": count, "paid": count}}
        for member, count in past["person"].value_counts().items()
    ]
    with project.store.writing() as connection:
        for table, rows in ((tables.tasks, tasks), (tables.members, members)):
            connection.execute(update(table).where(table.c.id == bindparam("key")), rows)


def build(folder, database, rated, count, people):
    """Return the cookies of the players, who are the most active people, and of the organiser."""
    shutil.rmtree(folder, ignore_errors=True)
    past, random = past_ratings(rated, count, people), np.random.default_rng(0)
    bounds = open_image(IMAGERY).grid.bounds(LON_LAT)
    places = random.uniform(bounds[:2], bounds[2:], (rated + UNRATED, 2)).tolist()
    tasks = [NewTask(str(number), *place) for number, place in enumerate(places[GOLD:])]
    gold = [NewTask(f"gold {n}", *places[n], "gold", [int(n % 7 == 0)]) for n in range(GOLD)]
    with Project.create(folder, database=database) as project:
        materials = {"imagery": project.imagery.add([IMAGERY]).id}
        plan = Plan(name="Load", kind="game", plot_metres=200, materials=materials)
        campaign = project.campaigns.create(plan, read_legend("cropland"), tasks)
        project.campaigns.add_tasks(campaign, gold)
        campaign = project.campaigns.move(campaign, "open")
        with project.store.writing():
            crowd = [project.people.add(f"Simulated {n}", simulated=True) for n in range(people)]
            for person in crowd:
                enrol(campaign, person.id)
        store_history(project, past)
        settle(campaign)
        if database:  # as its autovacuum would have, long since
            with project.store.database.engine.connect() as connection:
                connection.exec_driver_sql("VACUUM ANALYZE")
        active = past["person"].value_counts().index[:PLAYERS]
        players = [log_in(project, crowd[member - 1]) for member in active]
        return players, log_in(project, project.people.all()[0])


async def watch(load, cookies, waits):
    """Ask for all that the dashboard's tabs do together, and as often."""
    browser, had = Browser(load.port, cookies), {}

    async def get(path):
        start = time.perf_counter()
        status, body = await browser.request("GET", f"/api/campaigns/1/dashboard/{path}")
        waits.append(time.perf_counter() - start)
        load.refused += [(status, body)] * (status != 200)
        return body

    while not load.stopped:
        wants = "&".join(f"want={kind}" for kind in ("pace", "tasks", "crowd", "work-report"))
        made = json.loads(await get(f"pulse?{wants}"))["made"]
        for path in ["members", *(DIGESTS[name] for name in made if made[name] != had.get(name))]:
            await get(path)
        had = made
        await asyncio.sleep(3)
    browser.close()


async def play(port, players, organiser, seconds, rate, pictures):
    load, waits = Load(port, 1, len(players) / rate if rate else 0, pictures), []
    playing = asyncio.gather(
        watch(load, organiser, waits), *map(load.play, players, range(PLAYERS))
    )
    await asyncio.sleep(3)
    before, start = len(load.seconds), time.perf_counter()
    await asyncio.sleep(seconds)
    taken, load.stopped = np.array(load.seconds[before:]) * 1_000, True
    pace = len(taken) / (time.perf_counter() - start)
    _, *turns = await playing
    errors = len(load.refused) + load.dropped + sum(turn["stage"] != "work" for turn in turns)
    return pace, *np.percentile(taken, [50, 95]), errors, np.percentile(waits, 95) * 1_000


def measure(kind, size, seconds):
    with ExitStack() as stack:
        url = kind == "postgresql" and stack.enter_context(
            stack.enter_context(running_postgres()).database()
        )
        folder = WORK / f"campaign-{size}"
        players, organiser = build(folder, url or None, *SIZES[size])
        stack.callback(shutil.rmtree, folder)
        stack.callback((server := Server(folder)).kill)
        return {
            pace: asyncio.run(play(server.port, players, organiser, seconds, *how))
            for pace, how in PACES.items()
        }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=["sqlite", "postgresql"])
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()
    columns = (
        "Answers a second",
        "Median, ms",
        "95th percentile, ms",
        "Errors",
        "Dashboard's 95th, ms",
    )
    heading("Answer and next task", "Database", "Pace", "Ratings stored", *columns)
    for kind in options.databases:
        small, large = (measure(kind, size, options.seconds) for size in SIZES)
        for pace in small:
            for size, found in zip(SIZES.values(), (small[pace], large[pace]), strict=True):
                row(
                    kind,
                    pace,
                    f"{size[1]:,}",
                    *(f"{value:,.{int(0 < value < 30)}f}" for value in found),
                )
            ratios = (f"{b / a:.2f}×" for a, b in zip(small[pace][:3], large[pace], strict=False))
            row(kind, pace, "ratio", *ratios, "", "")
