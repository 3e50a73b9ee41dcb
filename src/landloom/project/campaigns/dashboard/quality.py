"""How good the crowd is: its measures, what to do about them, and the studies' analyses."""

import math
import time
from dataclasses import replace
from typing import Any

from landloom.crowd.advice import Remedies, crowd_steps
from landloom.crowd.rates import rate
from landloom.crowd.review import Review, review_crowd
from landloom.project.campaigns.dashboard.figures import (
    CrowdFigures,
    CrowdStep,
    PersonFigures,
    Share,
)
from landloom.project.campaigns.dashboard.marks import gold_scores
from landloom.project.campaigns.ledger import Ledger
from landloom.project.people.persons import People

_REMEDIES = Remedies(
    no_gold="Add some 50 gold tasks in the campaign's setup.",
    unused_class="Add gold tasks of it in the campaign's setup.",
    majority="The campaign's consensus learns from gold where the crowd errs; more gold helps.",
    little_gold="Add gold tasks, or deal them more often.",
)
_SEASONS = "Each season of a place counts as a task here, and each label of an answer as a rating."


def _share(figure: dict[str, float] | None) -> Share | None:
    ends: list[Any] = [(figure or {}).get(end) for end in ("estimate", "low", "high")]
    known = [round(end, 4) for end in ends if end is not None and not math.isnan(end)]
    return known if len(known) == len(ends) else None


def _measure(person: dict[str, Any], name: str) -> Share | None:
    ends = {"estimate": "", "low": "_low", "high": "_high"}
    return _share({end: person.get(name + suffix, math.nan) for end, suffix in ends.items()})


def _review(ledger: Ledger) -> Review | None:
    """There is nothing to measure until someone has named a class."""
    ratings = ledger.read()
    return review_crowd(ratings, checks=1) if (ratings.answer >= 0).any() else None


def _steps(ledger: Ledger, review: Review) -> list[CrowdStep]:
    # Gold that has not come up yet is no reason to ask for more.
    waits = ledger.tasks["gold"].notna().any() and not review.facts["expert_matrix"]
    steps = crowd_steps(review.facts, review.people, _REMEDIES)
    return [CrowdStep(*step) for step in steps if not (waits and step.about == "gold")]


def crowd_figures(ledger: Ledger) -> CrowdFigures:
    """Measure everyone who has answered a task."""
    review, gold = _review(ledger), gold_scores(ledger.campaign)
    records = review.people.to_dict("records") if review else []
    measured = {member.id: own for member, own in zip(ledger.members, records, strict=False)}
    people = []
    for member in sorted({*measured, *gold}):
        own, (right, seen) = measured.get(member, {}), gold.get(member, (0, 0))
        people.append(
            PersonFigures(
                member,
                gold=_share(rate(right, seen)._asdict()),
                gold_tasks=seen,
                majority=_measure(own, "majority_agreement"),
                itself=_measure(own, "self_agreement"),
                seconds=own.get("median_seconds"),
                flags=own.get("flags", "").split(),
            )
        )
    if not review:
        return CrowdFigures(None, None, None, None, None, [], people)
    return CrowdFigures(
        gold=_share(review.facts["expert_agreement"]),
        majority=_share(review.facts["majority_agreement"]),
        itself=_share(review.facts["self_agreement"]),
        kappa=_share(review.facts["agreement"]["fleiss_kappa"]),
        seconds=float(review.people["median_seconds"].dropna().median()),
        steps=_steps(ledger, review),
        people=people,
    )


def study_report(ledger: Ledger, *, tests: bool) -> str:
    """Return the page of analyses of a ledger: the work's, or with `tests` the training's."""
    from landloom.reports.page import render
    from landloom.reports.volunteers import volunteers_report

    campaign, review = ledger.campaign, _review(ledger)
    title = f"{campaign.plan.name}: {'training' if tests else 'tasks'}"
    if not review:
        return render("nothing_yet.html", heading=title, tests=tests)
    simulated = {person.id for person in People(campaign.store).all() if person.simulated}
    count = sum(member.person_id in simulated for member in ledger.members)
    notes = [f"Simulated people: {count:,} of {len(ledger.members):,}."] * bool(count)
    notes += [_SEASONS] * bool(campaign.plan.seasons)
    notes += [note.partition("; --")[0].rstrip(".") + "." for note in review.notes]  # no options
    # Test points are not gold that the organiser could mix into the work.
    steps = [vars(own) for own in _steps(ledger, review) if not tests or own.about != "gold"]
    review = replace(review, facts=review.facts | {"notes": notes, "next_steps": steps})
    made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    return volunteers_report(review, campaign=title, made=made)
