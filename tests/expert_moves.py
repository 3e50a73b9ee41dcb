"""What experts do: through the project's functions, and in Chromium."""

from sqlalchemy import select

from landloom.project.campaigns import tables
from landloom.project.campaigns.experts.cases import read_case
from landloom.project.campaigns.experts.queue import count_queue, next_case
from landloom.project.campaigns.experts.ruling import ExpertAnswer, Hearing, Ruling
from landloom.project.campaigns.members import enrol


def tasks_of(campaign, **values):
    """The rows of a campaign's tasks, in the order in which they were given."""
    query = select(tables.tasks).filter_by(campaign_id=campaign.id, **values)
    return campaign.store.rows(query.order_by(tables.tasks.c.number))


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
