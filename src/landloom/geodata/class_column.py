"""Finding the column that holds the classes, and reading it."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import pandas as pd

from landloom.errors import LabelError, listing
from landloom.geodata.tables import cell_text, column_key, is_missing, whole_number
from landloom.geodata.vectors import FOLDER
from landloom.legend import name_key

Label = int | str

# Answers that name no class, as `name_key` spells them.
MAYBE_WORDS = re.compile(r"maybe|perhaps|unsure|not ?sure|uncertain|unclear")
CANNOT_TELL_WORDS = re.compile(
    r"can(not|['’]?t| not)[ -]?tell|(do not|don['’]?t) know|unknown|(bad|no) image(ry)?"
    r"|(.*/)?un(classifiable|interpretable)|\?"
)

_CLASS_WORDS = re.compile(
    r"class|clase|klass|label|cover|landuse|lulc|categor|cobertura|habitat|crop|veg|legend"
    rf"|^(lc|lu|lcz|{FOLDER}$|type$|tipo$|code$|[m]?c(id|name)$)"
)
_CODE_WORDS = re.compile(r"^(id|value|gridcode|dn)$|code")
_OTHER_WORDS = re.compile(r"area|perimeter|shapeleng|date|time|percent|confidence|comment|notes?$")
_FRACTION = re.compile(r"[+-]?\d*[.,]\d+(e[+-]?\d+)?", re.IGNORECASE)
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{2,4}")


@dataclass(frozen=True)
class ClassColumn:
    """A label for each row.

    Attributes:
        name: The column.
        labels: All integers or all text, with None where a cell is empty.
        names: For integer labels, their names from a column beside them.
        respelled: Spellings that differed from a class's usual one only in case or spacing.
    """

    name: str
    labels: list[Label | None]
    names: dict[int, str]
    respelled: list[str]

    @cached_property
    def distinct(self) -> list[Label]:
        return [label for label in dict.fromkeys(self.labels) if label is not None]

    @property
    def is_text(self) -> bool:
        return any(isinstance(label, str) for label in self.distinct)

    @property
    def repeats(self) -> bool:
        return 1 < len(self.distinct) < sum(label is not None for label in self.labels)

    @property
    def is_measured(self) -> bool:
        """Whether these are fractional numbers; short ones, such as 2.1, may be class codes."""
        fractions = [text for text in map(str, self.distinct) if _FRACTION.fullmatch(text)]
        mostly = len(fractions) > len(self.distinct) / 2
        return mostly and (len(fractions) > 50 or max(map(len, fractions)) > 5)

    @property
    def is_named_like_classes(self) -> bool:
        return bool(_CLASS_WORDS.search(column_key(self.name)))

    def mirrors(self, other: "ClassColumn") -> bool:
        """Whether two columns split the rows alike, as a code and its name do."""
        pairs = {pair for pair in zip(self.labels, other.labels, strict=True) if None not in pair}
        sizes = {len(set(side)) for side in zip(*pairs, strict=True)}
        # A code may lack its name, but never the other way round.
        named = [len(column.distinct) for column in (self, other) if column.is_text]
        return {*sizes, *(named or [len(self.distinct), len(other.distinct)])} == {len(pairs)}


def parse_column(name: str, cells: pd.Series) -> ClassColumn:
    """Read cells as labels: integers if all are, and otherwise text in its usual spelling."""
    rows, values = pd.factorize(cells.map(str, na_action="ignore"))
    texts = [cell_text(value) for value in values]
    counts = Counter(rows.tolist())
    usual: dict[str, str] = {}
    for index in sorted(range(len(texts)), key=lambda i: (-counts[i], texts[i])):
        if not is_missing(texts[index]):
            usual.setdefault(name_key(texts[index]), texts[index])
    numbers = {key: whole_number(text) for key, text in usual.items()}
    is_text = None in numbers.values()
    labels = [(usual if is_text else numbers).get(name_key(text)) for text in texts]
    respelled = [
        t for t, label in zip(texts, labels, strict=True) if is_text and label not in (t, None)
    ]
    labels.append(None)  # pandas gives an empty cell the row -1
    return ClassColumn(name, [labels[row] for row in rows], {}, respelled)


def _is_plausible(column: ClassColumn) -> bool:
    texts = [str(label) for label in column.distinct]
    if not texts or all(_DATE.match(text) for text in texts):
        return False
    if column.is_measured or _OTHER_WORDS.search(column_key(column.name)):
        return False
    return (
        column.is_named_like_classes or column.repeats or (column.is_text and 1 < len(texts) <= 20)
    )


def _with_names(column: ClassColumn, others: list[ClassColumn]) -> ClassColumn:
    namers = [other for other in others if other.is_text and column.mirrors(other)]
    if column.is_text or not namers:
        return column
    namer = max(namers, key=lambda other: other.is_named_like_classes)
    pairs = zip(column.labels, namer.labels, strict=True)
    names = {int(code): str(name) for code, name in pairs if code is not None and name is not None}
    return ClassColumn(column.name, column.labels, names, [])


def _refuse_reused_codes(codes: ClassColumn, names: ClassColumn, source: str) -> None:
    meanings: dict[Label, set[str]] = {}
    for code, name in zip(codes.labels, names.labels, strict=True):
        if code is not None and name is not None:
            meanings.setdefault(code, set()).add(str(name))
    for code, found in meanings.items():
        if len(found) > 1:
            raise LabelError(
                f"In {source}, code {code} of '{codes.name}' stands for several classes of "
                f"'{names.name}': {listing(sorted(found))}. Give each class its own code, "
                "or choose one of the two with --column."
            )


def read_class_column(attributes: pd.DataFrame, wanted: str | None, source: str) -> ClassColumn:
    """Return the column asked for or, if none is, the only plausible one.

    Where a column of codes and one of names agree, the codes are the labels and take those names.
    """
    columns = [parse_column(name, cells) for name, cells in attributes.items()]
    plausible = [column for column in columns if _is_plausible(column)]
    if wanted is not None:
        exact = [column for column in columns if column.name == wanted]
        found = exact or [c for c in columns if column_key(c.name) == column_key(wanted)]
        if len(found) != 1:
            raise LabelError(
                f"{source} has no column '{wanted}'. It has {listing(attributes, 30)}."
            )
        if found[0].is_measured:
            examples = listing(found[0].distinct, 3)
            raise LabelError(f"'{wanted}' in {source} holds measurements, not classes: {examples}.")
        return _with_names(found[0], plausible)
    named = [column for column in plausible if column.is_named_like_classes]
    varied = [column for column in named if len(column.distinct) > 1]
    candidates = varied or named or [column for column in plausible if column.repeats] or plausible
    if candidates and all(a.mirrors(b) for a, b in combinations(candidates, 2)):
        twins = [c for c in plausible if not c.is_text and c.mirrors(candidates[0])]
        coded = [
            c for c in twins if c.is_named_like_classes or _CODE_WORDS.search(column_key(c.name))
        ]
        return _with_names((coded or candidates)[0], plausible)
    if len(candidates) == 2 and candidates[0].is_text != candidates[1].is_text:
        codes, names = sorted(candidates, key=lambda column: column.is_text)
        _refuse_reused_codes(codes, names, source)
    shown = [f"'{c.name}' ({listing(c.distinct, 3)})" for c in candidates or columns if c.distinct]
    if not shown:
        raise LabelError(f"{source} has no column of classes. Add one, such as 'class'.")
    problem = "Several columns" if candidates else "None of the columns"
    raise LabelError(
        f"{problem} of {source} could hold the classes: {listing(shown)}. Choose with --column."
    )
