"""Choosing the tasks that are most worth an expert's time."""

import numpy as np
import pandas as pd

from landloom.crowd.ratings import CANNOT_TELL, MAYBE, NONE, Floats, Integers, Ratings, tally
from landloom.crowd.verdicts import unsure_people
from landloom.crowd.votes import Votes, sole_best
from landloom.errors import check_range


def best_people(people: pd.DataFrame) -> Integers:
    """Return the top tenth, and at least two, by the low end of their agreement's interval."""
    checked = people["expert_agreement_low"].notna().mean() > 0.5
    scores = people["expert_agreement_low" if checked else "majority_agreement_low"]
    return (
        scores[people["flags"] == ""].dropna().nlargest(max(2, len(people) // 10)).index.to_numpy()
    )


def _needs(ratings: Ratings, votes: Votes, best: Integers) -> list[tuple[str, Floats]]:
    """Return each reason, and how strongly it holds for each task; 0 where it does not."""
    theirs = np.isin(ratings.person, best) & (ratings.answer >= 0)
    pairs = ratings.rows.loc[theirs, ["task", "person", "answer"]].drop_duplicates(
        ["task", "person"]
    )
    choice = tally(
        pairs["answer"].to_numpy(), pairs["task"].to_numpy(), (votes.classes, votes.tasks)
    )
    unsure = sum(unsure_people(ratings, kind) for kind in (MAYBE, CANNOT_TELL))
    top, dissent = votes.shares.max(axis=0), votes.size - votes.counts.max(axis=0)
    against = (
        (sole_best(choice) >= 0) & (votes.majority >= 0) & (sole_best(choice) != votes.majority)
    )
    easy = (top >= 0.9) * (votes.size > 1) * (votes.size - 5 * (dissent + unsure)).clip(0.5)
    return [
        ("best volunteers against the majority", against * choice.max(axis=0)),
        ("best volunteers against each other", choice.sum(axis=0) - choice.max(axis=0)),
        ("split vote", (top < 0.67) * dissent / (votes.size + 1)),
        ("many maybes", unsure / (votes.size + unsure + 1) * (4 * unsure >= votes.size)),
        *(("easy", easy * (votes.majority == answer)) for answer in range(votes.classes)),
    ]


def expert_checks(ratings: Ratings, votes: Votes, best: Integers, size: int) -> pd.DataFrame:
    """Take tasks for the five reasons in turn; the easy ones go round the classes.

    They come shuffled, without the crowd's label, and with empty columns for the experts' answers.
    """
    check_range("The number of checks", size, 1, 100_000)
    random, queues = np.random.default_rng(0), []
    shuffled = random.permutation(np.flatnonzero(ratings.gold == NONE))
    for reason, need in _needs(ratings, votes, best):
        own = shuffled[need[shuffled] > 1e-6]
        own = own[np.argsort(-need[own], kind="stable")[: 5 * size]]
        queues.append(pd.DataFrame({"row": own, "reason": reason, "turn": np.arange(len(own))}))
    queue = pd.concat(queues).drop_duplicates("row").sort_values("turn", kind="stable")
    queue["turn"] = queue.groupby("reason").cumcount()
    taken = queue.sort_values("turn", kind="stable").head(size).sample(frac=1, random_state=0)
    tasks = ratings.tasks.iloc[taken["row"]].filter(["task", "season", "lon", "lat"])
    return tasks.assign(reason=taken["reason"].to_numpy(), expert="", label="").reset_index(
        drop=True
    )
