import pandas as pd
import pytest
from pyproj import Geod

import landloom
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import chance
from landloom.project.campaigns.dashboard.marks import marks_table
from landloom.project.campaigns.dashboard.progress import task_figures
from landloom.project.campaigns.ledger import Ledger
from landloom.project.campaigns.members import members_of
from landloom.project.demonstration import demo_project


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = landloom.demo(tmp_path_factory.mktemp("demo"))[0].path.parent
    chance.seed(0)
    demo_project(folder)
    with landloom.Project(folder) as project:
        yield project


def test_both_campaigns_are_under_way_with_work_left_for_players_and_experts(demo):
    game, sample = demo.campaigns.all()
    for campaign in (game, sample):
        standings = task_figures(Ledger(campaign))[0].standings
        assert (campaign.state, marks_table(campaign)["simulated"].all()) == ("open", True)
        assert min(standings["settled"], standings["unrated"] + standings["open"]) > 30
        assert standings["expert"]
        assert "model-labelled" in campaign.plan.rule
    assert len({week for member in members_of(game) for week in member.progress.points}) >= 4
    marks = marks_table(sample)
    assert marks["group"].value_counts().to_dict() == {"A": 6, "B": 6}
    assert marks["cycle_3_level_2"].mean() > marks["cycle_1_level_2"].mean()


def test_no_reference_point_can_become_a_training_label(demo):
    game, sample = demo.campaigns.all()
    boxes = pd.DataFrame(demo.store.where(tables.tasks, campaign_id=game.id, use="work"))
    points = pd.read_csv(demo.folder / "model-labelled-sample.csv")
    pairs = boxes[["lon", "lat"]].merge(points[["lon", "lat"]], how="cross")
    assert Geod(ellps="WGS84").inv(*pairs.to_numpy().T)[2].min() > 2 * game.plan.plot_metres
    assert sample.plan.validation


def test_running_the_demo_again_keeps_what_is_there(demo):
    before = demo.store.where(tables.ratings), demo.people.all()
    demo_project(demo.folder)
    assert (demo.store.where(tables.ratings), demo.people.all()) == before
