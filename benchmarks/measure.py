"""Timing commands in fresh processes, and printing the results."""

import os
import statistics
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
WORK = Path(os.environ.get("LANDLOOM_BENCHMARK_WORK", HERE / "work"))
DATA = Path(os.environ.get("LANDLOOM_TEST_DATA", HERE.parents[1] / "shared" / "data"))
LANDLOOM = [sys.executable, "-m", "landloom"]

# A child's peak memory starts from its parent's, so a small process does the launching.
_LAUNCHER = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
print(time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(status != 0)
"""


class Cost(NamedTuple):
    """Wall-clock seconds, and peak resident megabytes."""

    seconds: float
    megabytes: float


def run(*command, **environment):
    """Run a command once. Python may keep its bytecode, as it does after an ordinary install."""
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", **environment}
    launch = [sys.executable, "-c", _LAUNCHER, *map(str, command)]
    done = subprocess.run(launch, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{command} failed:\n{done.stderr}")
    return Cost(*map(float, done.stdout.split()))


def race(commands, rounds=3):
    """Run commands in turn, so that drift hits all alike; return median time and most memory."""
    results = [[run(*command) for command in commands] for _ in range(rounds)]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in zip(*results, strict=True)
    ]


def scaled(tiny, part, share):
    """Estimate a whole job from a share of it, counting the start-up of a tiny job only once."""
    return tiny.seconds + (part.seconds - tiny.seconds) / share


def peer(name):
    return [sys.executable, HERE / "peers" / f"{name}.py"]


def heading(title, *columns):
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
