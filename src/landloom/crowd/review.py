"""Everything that can be said of a crowd, gathered as one result."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from landloom.crowd.advice import next_steps
from landloom.crowd.agreement import fleiss_kappa, krippendorff_alpha
from landloom.crowd.beliefs import believe
from landloom.crowd.checks import best_people, expert_checks
from landloom.crowd.consistency import group_consistency, matrix_facts
from landloom.crowd.flags import BELIEVABLE_SECONDS, FLAGS, flag_people
from landloom.crowd.learning import learning
from landloom.crowd.measures import Play, volunteer_measures
from landloom.crowd.rates import Figure, crossed_rate, rate
from landloom.crowd.ratings import CANNOT_TELL, MAYBE, Flags, Ratings
from landloom.crowd.rules import TIED, StoppingRule
from landloom.crowd.study import analyse_study
from landloom.crowd.trends import trends
from landloom.crowd.verdicts import coarse_gold_notes, decide, refined_gold
from landloom.crowd.votes import Votes
from landloom.errors import OptionError
from landloom.legend import Legend

_PAIRS = "No task has three people, so everyone agrees with every majority. Go by 'with others'."
_CLOCK = (
    f"A typical rating took under {BELIEVABLE_SECONDS} s, so the times may not be seconds. Only "
    "those far quicker than the rest are flagged."
)


def plain(value: Any) -> Any:
    """Return a value as JSON has it. A figure that the data do not give is None."""
    if isinstance(value, Figure):
        return None if np.isnan(value.estimate) else plain(value._asdict())
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return (
        None if value is pd.NA or (isinstance(value, float) and not np.isfinite(value)) else value
    )


@dataclass(frozen=True, eq=False)
class Review:
    """A crowd's quality.

    Attributes:
        people: Each person's measures and flags.
        checks: Tasks for experts to check.
        facts: The rest, as `--json` prints it.
        legend: The classes.
    """

    people: pd.DataFrame
    checks: pd.DataFrame
    facts: dict[str, Any]
    legend: Legend

    @property
    def notes(self) -> list[str]:
        return self.facts["notes"]

    def to_dict(self) -> dict[str, Any]:
        """Return the facts, with each person's under `volunteers`."""
        return self.facts | {"volunteers": plain(self.people.to_dict("records"))}

    def __repr__(self) -> str:
        return "\n".join(f"{step['step']} {step['why']}" for step in self.facts["next_steps"])


def _overall(play: Play) -> dict[str, Any]:
    ratings, answer, rows = play.ratings, play.answer, play.repeats["row"].to_numpy()

    def against(chosen: Flags, given: Any, reference: Any) -> tuple[Figure, Any]:
        own, theirs = given[chosen], reference[chosen]
        figure = crossed_rate(own == theirs, play.person[chosen], ratings.task[chosen])
        return figure, matrix_facts(ratings, own, theirs) if chosen.any() else None

    found: dict[str, Any] = {
        "maybe_rate": rate((answer == MAYBE).sum(), len(answer)).estimate,
        "cannot_tell_rate": rate((answer == CANNOT_TELL).sum(), len(answer)).estimate,
        "self_agreement": crossed_rate(
            answer[rows] == play.repeats["first"].to_numpy(), play.person[rows], ratings.task[rows]
        ),
    }
    found["majority_agreement"], found["majority_matrix"] = against(
        play.compared, answer, play.majority
    )
    found["expert_agreement"], found["expert_matrix"] = against(
        play.checked, play.for_gold, play.gold
    )
    return found


def _agreement(ratings: Ratings) -> dict[str, Any]:
    """Kappa and alpha take each person's first vote; `unanimous` takes every vote."""
    firsts, every = Votes(ratings, "first", unsure=False).counts.T, Votes(ratings, "each")
    several = every.size > 1
    return {
        "tasks": int(several.sum()),
        "unanimous": int((several & (every.shares.max(axis=0) == 1)).sum()),
        "fleiss_kappa": fleiss_kappa(firsts),
        "krippendorff_alpha": krippendorff_alpha(firsts),
    }


def review_crowd(
    given: Ratings,
    *,
    level: int | None = None,
    repeats: str = "shared",
    models: pd.DataFrame | None = None,
    checks: int = 100,
) -> Review:
    """Measure the people and, where there is gold, their accuracy.

    People's measures are at `level`, by default the finest. The group's consistency and the
    classes' sensitivity are at `level` too, but by default the broadest.
    """
    ratings, broad = given.at_level(level), given.of_cycle().at_level(level or 1)
    play, latest = Play(ratings.cycles_apart(), repeats), ratings.of_cycle()
    if models is not None and not play.checked.any():
        raise OptionError("A model is scored against known answers. Give them with --gold.")
    votes = play.votes if latest is ratings else Votes(latest, repeats)
    people = pd.concat([volunteer_measures(play), flag_people(play)], axis=1)
    beliefs, rule = believe(votes, refined_gold(latest, votes)), StoppingRule()
    found = decide(latest, votes, beliefs.probabilities, rule)
    states, unsure = found["state"], found["maybe"] + found["cannot_tell"]
    wanted = rule.wants_rating(found["confidence"], found["votes"], unsure)
    paired = bool(play.compared.any() and play.votes.size.max() < 3)
    hasty = bool(people["median_seconds"].dropna().median() < BELIEVABLE_SECONDS)
    facts = {
        "ratings": len(ratings),
        "tasks": len(ratings.tasks),
        "people": len(people),
        "gold_tasks": int((ratings.gold >= 0).sum()),
        "classes": [
            {"code": c, "name": n} for c, n in zip(ratings.codes, ratings.names, strict=True)
        ],
        "timed": "time" in ratings.rows,
        **_overall(play),
        "agreement": _agreement(latest),
        "states": states.value_counts(sort=False).to_dict(),
        "tied_for_expert": int(((states == TIED) & ~wanted).sum()),
        "only_pairs": paired,
        "flags": {flag: int(people["flags"].str.contains(flag).sum()) for flag in FLAGS},
        "learning": learning(play),
        "regressions": trends(people, ratings.names),
        "consistency": {"level": level or 1}
        | group_consistency(broad, votes if broad.codes == latest.codes else Votes(broad, repeats)),
        "study": analyse_study(given, level or 1, models) if play.checked.any() else None,
        "notes": given.notes + coarse_gold_notes(ratings) + [_PAIRS] * paired + [_CLOCK] * hasty,
    }
    facts = plain({"next_steps": next_steps(facts, people), **facts})
    return Review(
        people, expert_checks(latest, votes, best_people(people), checks), facts, given.legend
    )
