"""Campaigns with a known truth, and simulated people who answer them."""

import numpy as np
from sqlalchemy import select

from landloom import Legend
from landloom.geodata.legends import read_legend
from landloom.project.campaigns import tables
from landloom.project.campaigns.campaign import NewTask
from landloom.project.campaigns.members import enrol
from landloom.project.campaigns.plan import Plan
from landloom.project.campaigns.turns import Answer
from landloom.project.campaigns.working import visiting

CLASSES = Legend.from_labels(["crop", "forest", "water"])


def make_campaign(project, work=20, *, legend=None, open=True, uses=(), **settings):
    """`uses` gives more tasks, as {"gold": 5}. A task's true code is in its name: 'work-7=2'."""
    plan = Plan(**{"name": "Trial"} | settings)
    legend = legend or (read_legend("cropland") if plan.kind == "game" else CLASSES)
    tasks = []
    for use, count in {"work": work, **dict(uses)}.items():
        for number in range(count):
            code = legend.codes[number % len(legend)]
            gold = None if use == "work" else [code] * plan.labels
            lon, lat = 10 + number % 100 / 1000, 45 + len(tasks) // 100 / 1000
            tasks.append(NewTask(f"{use}-{number}={code}", lon, lat, use, gold, suggestion=code))
    campaign = project.campaigns.create(plan, legend, tasks)
    return project.campaigns.move(campaign, "open") if open else campaign


def task_of(campaign, ticket):
    """The row behind a ticket, which only a test may know."""
    query = select(tables.tasks).join(tables.leases).where(tables.leases.c.ticket == ticket)
    return campaign.store.rows(query)[0]


def truth_of(task):
    return int(task.name.rpartition("=")[2])


class Player:
    """A simulated person, who is right as often as `skill` says."""

    def __init__(self, project, campaign, name, skill=1.0, role="volunteer", **facts):
        self.campaigns, self.campaign_id, self.skill = project.campaigns, campaign.id, skill
        self.person = project.people.add(name, role, facts=facts, simulated=True)
        self.member = enrol(campaign, self.person.id)
        self.random, self.now = np.random.default_rng(self.person.id), None

    @property
    def campaign(self):
        return self.campaigns.get(self.campaign_id)

    def do(self, action, *arguments):
        with visiting(self.campaign, self.person, self.now) as visit:
            return getattr(visit, action)(*arguments)

    def give(self, ticket, *choices, **more):
        return self.do("answer", Answer(ticket=ticket, choices=list(choices), **more))

    def choose(self, task):
        others = [code for code in self.campaign.legend.codes if code != truth_of(task)]
        wrong = self.random.random() > self.skill
        return int(self.random.choice(others)) if wrong else truth_of(task)

    def play(self, most=10_000, choose=None):
        """Read lessons and answer until there is nothing to do. Returns (stage, task, receipt)s."""
        turn, done, campaign = self.do("turn"), [], self.campaign
        while len(done) < most and (turn.tickets or turn.stage == "lesson"):
            if turn.stage == "lesson":
                turn = self.do("read_lesson", turn.step)
                continue
            task = task_of(campaign, ticket := turn.tickets[0].ticket)
            choices = [(choose or self.choose)(task)] * campaign.plan.labels
            receipt = self.give(ticket, *choices, seconds=float(self.random.uniform(2, 9)))
            done.append((turn.stage, task, receipt))
            turn = receipt.turn
        self.turn = turn
        return done
