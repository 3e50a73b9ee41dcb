"""The real server in its own process, and a person's moves in Chromium."""

import json
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np


class Server:
    """`landloom serve`, on a free port that it keeps over a restart."""

    def __init__(self, folder):
        self.folder, self.port = folder, 0
        self.start()

    def start(self):
        line = [
            sys.executable,
            "-m",
            "landloom",
            "serve",
            self.folder,
            "--json",
            f"--port={self.port}",
        ]
        self.process = subprocess.Popen(line, stdout=subprocess.PIPE, text=True)
        self.url = json.loads(self.process.stdout.readline())["url"]
        self.port = urlsplit(self.url).port

    def kill(self):
        self.process.kill()
        self.process.communicate()


def wait_for_layout(page):
    page.wait_for_selector("[data-running=false]")
    page.wait_for_function(
        "() => /^(\\S+) \\/ \\1$/.test(document.querySelector('output').innerText)"
    )


def on_screen(page, points):
    """Where points of a frame lie on the page, while the whole plot is shown."""
    box = page.locator(".plot > canvas").bounding_box()
    scale = min(box["width"] - 32, box["height"] - 120) / 65_536
    middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
    return middle + (np.asarray(points, float) - 32_768) * scale


def drag(page, *places, release=True):
    page.mouse.move(*map(float, places[0]))
    page.mouse.down()
    for place in places[1:]:
        page.mouse.move(*map(float, place), steps=3)
    if release:
        page.mouse.up()


def box_around(page, points):
    places = on_screen(page, points)
    drag(page, places.min(axis=0) - 4, places.max(axis=0) + 4)


def press(page, *keys):
    """Press keys, and wait until the page says that all is saved."""
    for key in keys:
        page.keyboard.press(key)
    page.wait_for_selector("[data-status=saved]")


def assert_accessible(page):
    """Nothing on the page fails axe's serious or critical checks."""
    page.evaluate((Path(__file__).parents[1] / "web/node_modules/axe-core/axe.min.js").read_text())
    found = page.evaluate("axe.run()")["violations"]
    serious = [own for own in found if own["impact"] in ("serious", "critical")]
    assert [(own["id"], [node["html"] for node in own["nodes"]]) for own in serious] == []
