import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import synthetic
from hypothesis import settings

import landloom
from landloom.project.campaigns.campaign import chance

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def data():
    folder = Path(os.environ.get("LANDLOOM_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
    if not folder.is_dir():
        pytest.skip("The public test data is absent; set LANDLOOM_TEST_DATA.")
    return folder


@pytest.fixture
def scene(tmp_path):
    values = synthetic.imagery(synthetic.truth())
    return synthetic.write_raster(tmp_path / "scene.tif", values, names=synthetic.BANDS, nodata=0)


@pytest.fixture
def labels(tmp_path):
    synthetic.polygons().to_file(tmp_path / "labels.gpkg")
    return tmp_path / "labels.gpkg"


@pytest.fixture(scope="session")
def postgres():
    from postgres import programs, running_postgres

    if not programs():
        pytest.skip("PostgreSQL is not installed.")
    with running_postgres("fsync=off") as server:
        yield server


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """The URL of an empty PostgreSQL database; or None, for SQLite."""
    if request.param == "sqlite":
        yield None
    else:
        with request.getfixturevalue("postgres").database() as url:
            yield url


def pytest_collection_modifyitems(config, items):
    """What a browser shows does not depend on the database, but for the tests that ask for both."""
    items[:] = [
        item
        for item in items
        if "browser" not in item.fixturenames
        or item.get_closest_marker("both_databases")
        or "postgresql" not in item.name
    ]


@pytest.fixture
def project(tmp_path, scene, database):
    """The synthetic scene in 108 patches of 10 pixels, with its three classes and no labels."""
    with landloom.Project.create(
        tmp_path / "project", landloom.Legend.from_labels(synthetic.NAMES), database=database
    ) as made:
        made.add(scene, size=10, encoder="mean")
        yield made


@pytest.fixture
def empty(tmp_path, database):
    """A project with nothing in it."""
    chance.seed(0)
    with landloom.Project.create(tmp_path / "project", database=database) as made:
        yield made


@pytest.fixture
def command(tmp_path):
    def run(*arguments, **options):
        line = [sys.executable, "-m", "landloom", *map(str, arguments)]
        return subprocess.run(
            line, cwd=tmp_path, capture_output=True, text=True, timeout=300, **options
        )

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = (
        os.environ.get("LANDLOOM_TEST_BROWSER", ""),
        "chromium",
        "chromium-browser",
        "google-chrome",
    )
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.skip("Chromium is not installed; set LANDLOOM_TEST_BROWSER.")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield chromium
        chromium.close()
