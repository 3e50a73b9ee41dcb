"""What experts do: through the project's functions, and in Chromium."""

import geopandas
import numpy as np
import synthetic
from desk_moves import answer_at_desk, wait_for_desk
from playwright.sync_api import expect
from sqlalchemy import select

from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.experts.cases import read_case
from landloom.project.campaigns.experts.queue import count_queue, next_case
from landloom.project.campaigns.experts.ruling import ExpertAnswer, Hearing, Ruling
from landloom.project.campaigns.members import enrol


def tasks_of(campaign, **values):
    """The rows of a campaign's tasks, in the order in which they were given."""
    query = select(tables.tasks).filter_by(campaign_id=campaign.id, **values)
    return campaign.store.rows(query.order_by(tables.tasks.c.number))


def scene_tasks(count):
    """Places in the synthetic scene, each with its true code in its name."""
    truth, random = synthetic.truth(), np.random.default_rng(0)
    cells = random.permutation([(r, c) for r in range(5, 90, 10) for c in range(5, 120, 10)])[
        :count
    ]
    shapes = [synthetic.point(column, row) for row, column in cells]
    points = geopandas.GeoSeries(shapes, crs=synthetic.CRS).to_crs(4326)
    return [
        NewTask(f"{n}={truth[row, column]}", point.x, point.y)
        for n, ((row, column), point) in enumerate(zip(cells, points, strict=True))
    ]


class Expert:
    """A simulated expert."""

    def __init__(self, project, campaign, name, role="expert"):
        self.campaigns, self.campaign_id = project.campaigns, campaign.id
        self.person = project.people.add(name, role, simulated=True)
        enrol(campaign, self.person.id)

    @property
    def campaign(self):
        return self.campaigns.get(self.campaign_id)

    def at(self, task):
        return Hearing(self.campaign, self.person, task)

    def next(self, now=None):
        return next_case(self.campaign, self.person, now)

    def queue(self):
        return tuple(vars(count_queue(self.campaign, self.person)).values())

    def read(self, task):
        return read_case(self.campaign, self.person, task)

    def answer(self, task, *choices, **more):
        self.at(task).answer(ExpertAnswer(choices=list(choices), **more))
        return self.read(task)

    def propose(self, task, *choices, note=""):
        """Returns the proposal's id."""
        self.at(task).propose(Ruling(choices=list(choices), note=note))
        return self.read(task).opinions[-1].id


def rule(first, second, task, *choices, note=""):
    """Two experts settle a task that is in the queue."""
    first.answer(task, *choices)
    if second.answer(task, *choices).stage == "disputed":
        second.at(task).confirm(first.propose(task, *choices))
    first.at(task).explain(note)


def open_shelf(page, name):
    """Go to 'To answer', 'Answered', 'To settle' or 'Settled'."""
    page.get_by_role("navigation", name="queue").get_by_role("button", name=name).click()


def answer_case(page, *class_names, **options):
    """Answer the case on the desk, wait until that is saved, and return its task's id."""
    title = wait_for_desk(page).get_by_role("heading", level=2, name="Case").inner_text()
    with page.expect_response("**/cases/*/answer") as reply:
        answer_at_desk(page, *class_names, **options)
    assert reply.value.ok
    said = "The experts’ answers"
    gone = page.get_by_role("heading", name=title, exact=True)
    if reply.value.json()["stage"] == "disputed":
        expect(page.get_by_role("list", name=said)).to_be_visible()
    else:
        expect(gone).to_have_count(0)
    return int(title.removeprefix("Case "))


def open_case(page, task, shelf="To settle"):
    open_shelf(page, shelf)
    page.get_by_role("button", name=f"Case {task}", exact=True).click()
    wait_for_desk(page)


def propose(page, *class_names, note=""):
    """Propose a class for each season, or 'Unclassifiable'. Lead a finer one by 'Parent › '."""
    form = page.get_by_role("form", name="Ruling")
    for place, name in enumerate(class_names):
        form.get_by_role("combobox").nth(place).select_option(label=name)
    form.get_by_label("Note").fill(note)
    form.get_by_role("button", name="Propose").click()
    expect(page.get_by_role("heading", name="You propose")).to_be_visible()


def confirm(page):
    """Confirm the other expert's proposal, once it has come."""
    page.get_by_role("button", name="Confirm").click()
    expect(page.get_by_text("Settled together")).to_be_visible()


def download_result(page, title, kind):
    """On the page of results, fetch such as ('Ratings', 'CSV'). Returns the file's path."""
    offer = page.get_by_role("region", name=title, exact=True)
    with page.expect_download(timeout=120_000) as download:
        offer.get_by_role("button", name=kind).click()
    path = download.value.path()
    return path.rename(path.with_name(f"{path.name}-{download.value.suggested_filename}"))
