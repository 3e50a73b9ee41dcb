"""The forest's kernel: each tree is walked once for a whole block of pixels.

A block's pixels are bits of a mask. A split is then a few bitwise operations, and a branch that no
pixel takes is never visited. Trees vote in groups, and a pixel drops out once its winner is sure.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers import masks
from landloom.classifiers.masks import BLOCK, add_where, anybody, load, nobody, store, without_bit
from landloom.compiling import kernel

GROUP = 15
"""The most trees walked together; their votes fit in four bits."""
LEAF = 1 << 31
# A level of a group's walk has at most a branch for each pixel in each tree, and two children each.
LEVEL = 2 * GROUP * BLOCK
_U = np.uint64  # an unsigned index spares Numba its check for negative ones


class Program(NamedTuple):
    """A forest laid out for the kernel.

    A rank is two digits. For each digit of each row of ranks, a block gets a table of masks, "the
    pixels whose digit is at most this". That costs the square root of a mask for each threshold.

    Attributes:
        digits: For each row of ranks: the table row and bits of its low digit, then of its high.
        splits: For each split: the table rows for "high digit below" and "low digit at most", then
            its two children. A child is a split, or `LEAF | class * GROUP + the tree in its group`.
        roots: Each tree's first split.
        group: Trees in a group.
        table_rows: The length of the table.
        classes: The number of classes.
    """

    digits: NDArray[np.int64]
    splits: NDArray[np.uint32]
    roots: NDArray[np.uint32]
    group: int
    table_rows: int
    classes: int


@kernel
def tabulate(table: Any, start: int, ranks: Any, row: int, lowest: Any, bits: int) -> None:
    """Fill in the masks for one digit, doubling the table with each of its bits."""
    store(table, start, without_bit(ranks, row, 0))
    for bit in range(bits):
        clear = without_bit(ranks, row, 1 << (lowest + bit))
        for place in range(start, start + (1 << bit)):
            at_most = load(table, place)
            store(table, place, at_most & clear)
            store(table, place + (1 << bit), at_most | clear)


@kernel
def walk(splits: Any, table: Any, branches: Any, lists: Any, trees: int, reached: Any) -> None:
    """Take a group of trees down level by level, adding the pixels at leaves to `reached`.

    Masks are written to fixed places and only their indices are compacted, in a loop of its own.
    That leaves the processor no branch to mispredict, and no store whose address comes late.
    """
    nodes, occupied, waiting, leaves = lists[0], lists[1], lists[2], lists[3]
    count, start = _U(trees), _U(LEVEL)
    while count:
        for i in range(count):
            branch = waiting[_U(i)]
            node, pixels = nodes[branch], load(branches, branch)
            high, low = splits[node, 0], splits[node, 1]
            left = pixels & (load(table, high) | (load(table, high + 1) & load(table, low)))
            first, second = start + _U(2 * i), start + _U(2 * i + 1)
            store(branches, first, left)
            store(branches, second, pixels ^ left)
            nodes[first], nodes[second] = splits[node, 2], splits[node, 3]
            occupied[first], occupied[second] = anybody(left), anybody(pixels ^ left)
        end, count, ended = start + count + count, _U(0), _U(0)
        for child in range(start, end):
            is_leaf, is_occupied = _U(nodes[_U(child)]) >> _U(31), _U(occupied[_U(child)])
            waiting[count] = leaves[ended] = child
            count += is_occupied & ~is_leaf
            ended += is_occupied & is_leaf
        for i in range(ended):
            ballot = nodes[leaves[_U(i)]] ^ LEAF
            store(reached, ballot, load(reached, ballot) | load(branches, leaves[_U(i)]))
        start = _U(LEVEL) - start


@kernel
def _tally(reached: Any, trees: int, votes: Any) -> None:
    """Add a group's ballots to the votes, through a binary counter of masks, and clear them."""
    for label in range(len(votes)):
        ones = twos = fours = eights = nobody()
        for ballot in range(label * GROUP, label * GROUP + trees):
            carry = load(reached, ballot)
            store(reached, ballot, nobody())
            ones, carry = ones ^ carry, ones & carry
            twos, carry = twos ^ carry, twos & carry
            fours, eights = fours ^ carry, eights | (fours & carry)
        if anybody(ones | twos | fours | eights):
            add_where(votes, label, ones, 1)
            add_where(votes, label, twos, 2)
            add_where(votes, label, fours, 4)
            add_where(votes, label, eights, 8)


@kernel
def _challenge(votes: Any, label: Any, best: Any, second: Any, leader: Any) -> None:
    # A function of its own: LLVM vectorises this loop only where it can tell the rows apart.
    for i in range(len(votes)):
        vote, most, holder = votes[i], best[i], leader[i]
        leader[i] = label if vote > most or label == 0 else holder
        second[i] = max(second[i], min(vote, most))
        best[i] = max(vote, most)


@kernel
def _still_open(votes: Any, standing: Any, remaining: Any) -> Any:
    """Put each pixel's leader in `standing[0]`; return those that the other trees could turn."""
    leader, best, second, sure = standing[0], standing[1], standing[2], standing[3]
    for i in range(BLOCK):
        best[i] = second[i] = 0
    for label in range(len(votes)):
        _challenge(votes[label], np.uint16(label), best, second, leader)
    for i in range(len(sure)):
        sure[i] = np.uint16(best[i] - second[i]) > remaining
    return without_bit(standing, 3, 1)


@kernel
def _vote(program: Any, scratch: Any, ranks: Any, count: int, winners: Any, totals: Any) -> None:
    table, branches, lists, reached, votes, standing = scratch
    digits, splits, roots, group, _, classes = program
    for start in range(0, count, BLOCK):
        for row in range(len(digits)):
            block = (row * ranks.shape[1] + start) // BLOCK
            tabulate(table, digits[row, 0], ranks, block, np.int64(0), digits[row, 1])
            tabulate(table, digits[row, 2] + 1, ranks, block, digits[row, 1], digits[row, 3])
        for label in range(classes):
            for i in range(BLOCK):
                votes[label, i] = 0
        undecided = without_bit(standing, 0, 0)
        for first in range(0, len(roots), group):
            trees = min(group, len(roots) - first)
            for tree in range(trees):
                store(branches, tree, undecided)
                lists[0, tree], lists[2, tree] = roots[first + tree], tree
            walk(splits, table, branches, lists, trees, reached)
            _tally(reached, trees, votes)
            remaining = len(roots) - first - trees
            if not remaining or (2 * remaining < len(roots) and not len(totals)):
                undecided = _still_open(votes, standing, np.uint16(remaining))
                if not anybody(undecided):
                    break
        for i in range(BLOCK):
            winners[_U(start + i)] = standing[0, i]
        for label in range(len(totals)):
            for i in range(BLOCK):
                totals[label, _U(start + i)] = votes[label, i]


def vote(
    program: Program, ranks: NDArray[np.uint16], count: int, *, every_vote: bool
) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return each pixel's class with most votes, the first on a tie, and the votes.

    Args:
        program: The forest.
        ranks: (rows, pixels), in whole blocks. The more alike a block's pixels, the quicker.
        count: How many of the first pixels to decide.
        every_vote: Whether to count all votes (classes, pixels), rather than stop when sure.
    """
    scratch = (
        masks.rows(program.table_rows),
        masks.rows(2 * LEVEL),
        np.empty((4, 2 * LEVEL + 80), np.uint32),  # the padding spreads rows over cache sets
        masks.rows(program.classes * GROUP),
        masks.rows(program.classes, np.uint16, BLOCK),
        masks.rows(4, np.uint16, BLOCK),
    )
    winners = np.zeros(ranks.shape[1], np.uint16)
    votes = np.zeros((program.classes * every_vote, ranks.shape[1]), np.uint16)
    _vote(tuple(program), scratch, ranks, count, winners, votes)
    return winners, votes
