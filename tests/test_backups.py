import json
import threading
import time
import zipfile
from contextlib import nullcontext

import pytest
import synthetic
from accounts import log_in
from campaigning import Player, make_campaign
from fastapi.testclient import TestClient

from landloom import Project
from landloom.errors import NotFoundError, OptionError, OutputError, ProjectError
from landloom.project import tables
from landloom.project.backups import backup, restore
from landloom.project.campaigns.tables import ratings, tasks
from landloom.project.people.sessions import FRESH_SECONDS
from landloom.server import create_app


def contents(project):
    changed = ("restorations", "account_changes", "members")
    every = [t for t in tables.metadata.sorted_tables if t.name not in changed]
    return {t.name: project.store.rows(t.select().order_by(*t.primary_key)) for t in every}


@pytest.mark.parametrize("onto", ["sqlite", "postgresql"])
def test_a_backup_moves_a_whole_project_between_databases(project, postgres, tmp_path, onto):
    project.add(labels=str(synthetic.write_raster(tmp_path / "truth.tif", synthetic.truth())))
    campaign = make_campaign(project, uses={"gold": 2})
    campaign.folder.mkdir(parents=True)
    (campaign.folder / "é.jpg").write_bytes(b"picture")
    player = Player(project, campaign, "Simulated \\ \t 'é'")
    player.give(player.do("turn").tickets[0].ticket, 1, comment='a "tab"\t, \\N and \0')
    project.key()
    file = backup(project.folder)
    assert not {"landloom.key", "landloom.database"} & set(zipfile.ZipFile(file).namelist())
    with postgres.database() if onto == "postgresql" else nullcontext() as url:
        restore(file, tmp_path / "a new place", database=url)
        with Project(tmp_path / "a new place") as copy:
            assert contents(copy) == contents(project)
            assert copy.labels().equals(project.labels())
            assert (copy.campaigns.find().folder / "é.jpg").read_bytes() == b"picture"
            assert copy.classes.save("new").id == 4
            assert len(Player(copy, copy.campaigns.find(), "Simulated later").play(3)) == 3


def test_a_backup_under_load_is_of_one_moment(empty, tmp_path):
    campaign, stop = make_campaign(empty, 3_000, kind="game", repeat_share=0), threading.Event()
    (player := Player(empty, campaign, "Simulated")).play(5)
    thread = threading.Thread(target=lambda: [player.play(5) for _ in iter(stop.is_set, True)])
    thread.start()
    try:
        file = backup(empty.folder, tmp_path / "busy.zip")
    finally:
        stop.set(), thread.join()
    with Project(restore(file, tmp_path / "copy").project) as copy:
        counted = sum(sum(task.tally.values()) for task in copy.store.where(tasks))
        assert 5 <= counted == len(copy.store.where(ratings)) < len(empty.store.where(ratings))


def test_an_open_project_is_put_back_and_later_tickets_fit_nothing(project, tmp_path, command):
    player = Player(project, make_campaign(project, 60), "Simulated")
    player.play(3)
    file = json.loads(command("backup", project.folder, "--json").stdout)["backup"]
    project.add(labels=str(synthetic.write_raster(tmp_path / "truth.tif", synthetic.truth())))
    assert project.labels()["class"].count() > 50
    player.play(5)
    stale = player.turn.tickets[0].ticket
    with pytest.raises(OutputError, match="--overwrite"):
        restore(file, project.folder)
    done = json.loads(command("restore", file, project.folder, "--overwrite", "--json").stdout)
    assert (project.labels()["class"].count(), len(project.store.where(ratings))) == (0, 3)
    player.play(20)
    assert player.turn.tickets[0].number == 24
    with pytest.raises(NotFoundError):
        player.give(stale, 1)
    restore(done["replaced"], project.folder, overwrite=True)
    assert len(project.store.where(ratings)) == 8


def test_a_running_server_goes_on_from_the_backup_and_logs_everyone_out(empty):
    (player := Player(empty, make_campaign(empty, kind="game"), "Simulated")).play(2)
    file, turn = backup(empty.folder), "/api/campaigns/1/turn"
    player.play(3)
    with TestClient(create_app(empty.folder), "http://127.0.0.1:8642") as client:
        client.cookies = log_in(empty, player.person)
        assert client.post(turn).json()["done"] == 5
        restore(file, empty.folder, overwrite=True)
        time.sleep(FRESH_SECONDS)
        assert client.post(turn).status_code == 401
        client.cookies = log_in(empty, player.person)
        assert client.post(turn).json()["done"] == 2


def test_what_is_no_backup_makes_nothing(empty, tmp_path):
    whole = backup(empty.folder).read_bytes()
    (tmp_path / "cut.zip").write_bytes(whole[: len(whole) // 2])
    zipfile.ZipFile(tmp_path / "other.zip", "w").close()
    for name in ("cut.zip", "other.zip"):
        with pytest.raises(ProjectError, match="not a Landloom backup"):
            restore(tmp_path / name, tmp_path / "new")
    assert not (tmp_path / "new").exists()
    with pytest.raises(OptionError, match=r"\.zip file outside"):
        backup(empty.folder, empty.folder / "sources" / "b.zip")


def test_a_database_that_cannot_be_used_is_named_without_its_password(postgres, tmp_path):
    with postgres.database() as url:
        Project.create(tmp_path / "first", database=url).close()
        assert (tmp_path / "first/landloom.database").stat().st_mode & 0o077 == 0
        cases = {url: "holds tables", f"{url}_absent": "does not exist", "mysql://a/b": "is like"}
        for address, message in cases.items():
            with pytest.raises((ProjectError, OptionError), match=message) as refusal:
                Project.create(tmp_path / "second", database=address)
            assert url.split(":")[2].split("@")[0] not in str(refusal.value)
            assert not (tmp_path / "second").exists()
