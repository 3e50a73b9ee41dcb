"""Laying a decision tree out, with its root on the left and a row for each leaf."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from landloom.classifiers.leaves import Leaves

MOST_ROWS = 32


@dataclass
class Node:
    """A split with its `question`, or an end with its commonest class.

    Attributes:
        label: The class's position.
        share: Of the `pixels`, in that class.
        hidden: The leaves below an end that is not drawn out.
    """

    depth: int
    row: float
    pixels: int
    label: int
    share: float
    question: str = ""
    hidden: int = 0
    children: list["Node"] = field(default_factory=list)


def lay_out(rule: Leaves, bands: Sequence[str]) -> list[Node]:
    """Return the nodes, the root last. Of a large tree, the busiest splits are drawn."""
    tree, nodes, ends = rule.tree, list[Node](), list[Node]()
    # A split has more pixels than any below it, so those that are drawn hang together.
    drawn = set(np.argsort(-rule.counts.sum(axis=(1, 2)), kind="stable")[: MOST_ROWS - 1].tolist())
    leaves = np.zeros(len(tree.band), int)
    for split in reversed(range(len(leaves))):
        leaves[split] = sum(leaves[child] if child >= 0 else 1 for child in tree.children[split])

    def place(split: int, counts: NDArray[np.float32], depth: int) -> Node:
        total = float(counts.sum())
        node = Node(depth, len(ends), round(total), int(counts.argmax()), counts.max() / total)
        if split in drawn:
            sides = zip(tree.children[split], rule.counts[split], strict=True)
            node.children = [place(int(child), own, depth + 1) for child, own in sides]
            node.question = f"{bands[tree.band[split]]} ≤ {tree.threshold[split]:.5g}"
            node.row = (node.children[0].row + node.children[1].row) / 2
        else:
            node.hidden = int(leaves[split]) if split >= 0 else 0
            ends.append(node)
        nodes.append(node)
        return node

    place(0, rule.counts[0].sum(axis=0), 0)
    return nodes
