"""What an organiser should do next, most pressing first."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from landloom.crowd.measures import LEAST_CHECKED
from landloom.crowd.rates import Figure
from landloom.crowd.rules import NEEDS_EXPERT, NEEDS_RATINGS, TIED
from landloom.errors import counted, listing

Step = tuple[str, str]

_POOR_KAPPA = 0.4


class Advice(NamedTuple):
    """A step, why to take it, and what it is `about`."""

    about: Literal["gold", "people", "training"]
    step: str
    why: str


class Remedies(NamedTuple):
    """How to take the steps about gold; by default, on the command line."""

    no_gold: str = (
        "Have two experts label 50 random tasks, and those that --checks lists, "
        "and give their answers with --gold."
    )
    unused_class: str = (
        "If it stands for doubt, pass it to --maybe; if it is a class, add gold for it."
    )
    majority: str = "Use `landloom consensus --gold`, which learns from gold where the crowd errs."
    little_gold: str = "Give everyone the same gold tasks, from the start."


def _about_gold(facts: dict[str, Any], people: pd.DataFrame, how: Remedies) -> Iterator[Step]:
    if not facts["expert_matrix"]:
        yield (
            "Get known answers.",
            "Without them, nothing here says how accurate the labels are: a crowd can be wrong "
            f"together. {how.no_gold}",
        )
        return
    cells, names = np.array(facts["expert_matrix"]["cells"]), [c["name"] for c in facts["classes"]]
    unused = (cells.sum(axis=0) == 0) & (cells.sum(axis=1) > 0.02 * cells.sum())
    if unused.any():
        yield (
            f"Decide what '{listing(np.array(names)[unused])}' means.",
            f"No gold task has it, which makes {counted(int(cells[unused].sum()), 'rating')} "
            f"wrong. {how.unused_class}",
        )
    errors = cells * (1 - np.eye(len(cells))) * ~unused[:, None]
    given, true = np.unravel_index(errors.argmax(), errors.shape)
    if errors.max() >= 5 and (share := errors.max() / cells[:, true].sum()) >= 0.1:
        yield (
            f"Teach the difference between '{names[true]}' and '{names[given]}'.",
            f"On gold tasks that are '{names[true]}', {share:.0%} of ratings say the other.",
        )
    both = people.dropna(subset=["expert_agreement", "majority_agreement"])
    gaps = both["majority_agreement"] - both["expert_agreement"]
    if len(both) > 1 and gaps.median() > 0.03 and not facts["only_pairs"]:
        yield (
            "Do not trust the plain majority.",
            f"{(gaps > 0).sum():,} of {len(both):,} people agree with it more than with "
            f"the experts, typically by {100 * gaps.median():.0f} points. {how.majority}",
        )
    if (lacking := int((people["gold_tasks"] < LEAST_CHECKED).sum())) > len(people) / 4:
        yield (
            how.little_gold,
            f"{lacking:,} of {len(people):,} people rated fewer than {LEAST_CHECKED}, "
            "which is too few to measure their accuracy.",
        )


def _figure(given: Figure | dict[str, float | None] | None) -> Figure:
    """Facts come as they were worked out, or as JSON has them."""
    if isinstance(given, Figure):
        return given
    return Figure(*np.array([(given or {}).get(end) for end in Figure._fields], float))


def _about_training(facts: dict[str, Any]) -> Iterator[Step]:
    if (kappa := _figure(facts["agreement"]["fleiss_kappa"])).high < _POOR_KAPPA:
        yield (
            "Sharpen the definitions, and show examples.",
            f"People agree little beyond chance: Fleiss' kappa is {kappa.estimate:.2f}.",
        )
    effects = facts["study"]["sensitivity"] if facts["study"] else []
    gains = [own | {"gain": gain} for own in effects if (gain := _figure(own["gain"])).low > 0]
    if best := max(gains, key=lambda own: own["gain"].low, default=None):
        yield (
            f"Keep '{best['material']}' in the training.",
            f"It has the clearest effect: {100 * best['gain'].estimate:.0f} points more accuracy "
            f"on '{best['name']}'.",
        )
    group = facts["consistency"]
    usual = _figure(group["accuracy"]).estimate
    better = (own for own in group["thresholds"] if _figure(own["accuracy"]).low > usual)
    if cut := next(better, None):
        yield (
            f"Have an expert review all but the most consistent labels ({cut['consistency']}).",
            f"Those are {cut['tasks'] / group['tasks']:.0%} of the group's labels, and "
            f"{_figure(cut['accuracy']).estimate:.0%} right, against {usual:.0%} of all.",
        )


def _about_people(facts: dict[str, Any], people: pd.DataFrame) -> Iterator[Step]:
    if len(flagged := people[people["flags"] != ""].sort_values("ratings", ascending=False)):
        kinds = listing(f"{count:,} {flag}" for flag, count in facts["flags"].items() if count)
        yield (
            f"Look at the work of {counted(len(flagged), 'person')}.",
            f"Their play looks careless or automatic ({kinds}), and is "
            f"{flagged['ratings'].sum() / facts['ratings']:.1%} of all ratings: "
            f"{listing(flagged['person'], 5)}. A flag is a reason to look, and removes nothing.",
        )


def _about_tasks(facts: dict[str, Any]) -> Iterator[Step]:
    states, stuck = facts["states"], facts["tied_for_expert"]
    if open_tasks := states[NEEDS_RATINGS] + states[TIED] - stuck:
        alone = facts["tasks"] - facts["agreement"]["tasks"]
        kinds = {
            "tied": states[TIED] - stuck,
            "with fewer than two answers": min(alone, open_tasks),
        }
        among = " and ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count > 0)
        yield (
            f"Get more ratings for {counted(open_tasks, 'task')}.",
            f"That is {open_tasks / sum(states.values()):.0%} of all{among and ', including '}"
            f"{among}. `landloom consensus` lists them.",
        )
    if hard := states[NEEDS_EXPERT] + stuck:
        ties = f", including {stuck:,} tied" if stuck else ""
        yield (
            f"Send {counted(hard, 'task')} to an expert.",
            f"More volunteers are unlikely to settle such tasks{ties}. "
            "`landloom consensus` lists them.",
        )


def crowd_steps(facts: dict[str, Any], people: pd.DataFrame, how: Remedies) -> list[Advice]:
    """Return the steps that follow from people's answers, whatever rule settles the tasks."""
    return [
        *(Advice("gold", *step) for step in _about_gold(facts, people, how)),
        *(Advice("people", *step) for step in _about_people(facts, people)),
        *(Advice("training", *step) for step in _about_training(facts)),
    ]


def next_steps(facts: dict[str, Any], people: pd.DataFrame) -> list[dict[str, str]]:
    """Return each step, and why."""
    steps = [(own.step, own.why) for own in crowd_steps(facts, people, Remedies())]
    steps += _about_tasks(facts)
    done = ("Use the labels.", "Every task is settled. `landloom consensus --gold` writes them.")
    return [{"step": step, "why": why} for step, why in steps or [done]]
