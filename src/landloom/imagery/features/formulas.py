"""Band expressions. Their text is parsed into a tree of known operations, and never run."""

import ast
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from landloom.errors import ImageryError, OptionError, listing
from landloom.imagery.features import texture

Floats = NDArray[np.float32]
Tree = tuple[Any, ...]
"""('band', name), ('number', value), or an operation's name and its arguments."""

INDICES = {
    "ndvi": "nd(nir, red)",
    "gndvi": "nd(nir, green)",
    "ndre": "nd(nir, rededge1)",
    "evi": "clip(ratio(2.5 * (nir - red), nir + 6 * red - 7.5 * blue + 1), -1, 1)",
    "evi2": "clip(ratio(2.5 * (nir - red), nir + 2.4 * red + 1), -1, 1)",
    "savi": "clip(ratio(1.5 * (nir - red), nir + red + 0.5), -1.5, 1.5)",
    "msavi": "(2 * nir + 1 - sqrt(maximum((2 * nir + 1) ** 2 - 8 * (nir - red), 0))) / 2",
    "ndwi": "nd(green, nir)",
    "mndwi": "nd(green, swir16)",
    "ndmi": "nd(nir, swir16)",
    "ndsi": "nd(green, swir16)",
    "ndbi": "nd(swir16, nir)",
    "bsi": "nd(swir16 + red, nir + blue)",
    "nbr": "nd(nir, swir22)",
    "nbr2": "nd(swir16, swir22)",
}
NEED_REFLECTANCE = ("evi", "evi2", "savi", "msavi")
"""These have constants that take bands to run from 0 to 1."""
MAX_LENGTH, MAX_NODES, MAX_DEPTH, MAX_REACH = 20_000, 5_000, 60, 100


def _ratio(above: Any, below: Any) -> Any:
    return np.where(below == 0, above * 0, above / below)


def _difference(first: Any, second: Any) -> Any:
    """Reflectance can be a little negative, which would flip the sign or leave −1 to 1."""
    total = np.abs(first) + np.abs(second)
    return (first - second) / np.maximum(total, np.float32(1e-30))


def _test(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: compare(a, b).astype("f4") + 0 * (a + b)  # NaN stays NaN


_FUNCTIONS: dict[str, tuple[int | None, Callable[..., Any]]] = {
    **{
        name: (1, getattr(np, name)) for name in "abs sqrt log log10 exp sin cos tan arctan".split()
    },
    **{name: (2, getattr(np, name)) for name in ("minimum", "maximum")},
    "clip": (3, np.clip),
    "where": (3, lambda test, yes, no: np.where(test != 0, yes, no) + 0 * test),
    "nd": (2, _difference),
    "ratio": (2, _ratio),
    "sum": (None, sum),
}
_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Sub": np.subtract,
    "Mult": np.multiply,
    "Div": np.divide,
    "Pow": np.power,
    "USub": np.negative,
    "UAdd": np.positive,
    "Lt": _test(np.less),
    "LtE": _test(np.less_equal),
    "Gt": _test(np.greater),
    "GtE": _test(np.greater_equal),
    "Eq": _test(np.equal),
    "NotEq": _test(np.not_equal),
    "And": _test(np.logical_and),
    "Or": _test(np.logical_or),
}


class Bands(Protocol):
    """An image or a series."""

    @property
    def available(self) -> list[str]: ...

    def find(self, name: str, sensor: str | None = None) -> str | None: ...


def _value(tree: Tree, bands: Mapping[str, Floats]) -> Any:
    kind, *rest = tree
    if kind in ("band", "number"):
        return bands[rest[0]] if kind == "band" else np.float32(rest[0])
    if kind in texture.MEASURES:
        return texture.MEASURES[kind](_value(rest[0], bands), rest[1])
    values = (_value(part, bands) for part in rest)
    return sum(values) if kind == "sum" else (_OPERATORS.get(kind) or _FUNCTIONS[kind][1])(*values)


@dataclass(frozen=True)
class Formula:
    """A band, an index or an expression.

    Attributes:
        tree: Its operations.
        inputs: The bands that it reads.
        reach: The pixels around each that it looks at.
        nodes: Its size.
        indices: Those of `INDICES` that it uses.
    """

    tree: Tree
    inputs: tuple[str, ...] = ()
    reach: int = 0
    nodes: int = 1
    indices: tuple[str, ...] = ()

    @classmethod
    def band(cls, name: str) -> "Formula":
        return cls(("band", name), (name,))

    @classmethod
    def parse(
        cls,
        text: str,
        source: Bands,
        known: Mapping[str, "Formula"] | None = None,
        sensor: str | None = None,
    ) -> "Formula":
        """Read text whose names are a source's bands, indices, or formulas that are `known`."""
        formula = _Parser(text, source, known or {}, sensor).parse(text, 0)
        if not formula.inputs:
            raise OptionError(f"'{text}' uses no band.")
        return formula

    def evaluate(self, bands: Mapping[str, Floats]) -> Floats:
        """Return the values; one that is undefined, such as log(0), is not finite."""
        with np.errstate(all="ignore"):
            return _value(self.tree, bands)


@dataclass
class _Parser:
    text: str
    source: Bands
    known: Mapping[str, Formula]
    sensor: str | None

    def refuse(self, problem: str) -> OptionError:
        return OptionError(f"The feature '{self.text[:80]}' {problem}.")

    def parse(self, text: str, depth: int) -> Formula:
        if len(text) > MAX_LENGTH:
            raise self.refuse(f"is longer than {MAX_LENGTH:,} characters")
        if self.source.find(text, self.sensor):
            return self.name(text, depth)
        try:
            node = ast.parse(text.strip(), mode="eval").body
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            raise self.refuse("is not an expression such as (nir - red) / (nir + red)") from None
        return self.visit(node, depth)

    def name(self, name: str, depth: int) -> Formula:
        if name in self.known:
            return self.known[name]
        if found := self.source.find(name, self.sensor):
            return Formula.band(found)
        if (index := name.casefold()) in INDICES:
            inner = self.parse(INDICES[index], depth)
            return Formula(inner.tree, inner.inputs, 0, inner.nodes, (index,))
        have = f"The imagery has {listing(self.source.available, 30)}."
        if name == self.text:
            raise OptionError(
                f"There is no band or feature '{name}'. {have} "
                f"The indices are {listing(INDICES, 30)}."
            )
        raise ImageryError(
            f"'{self.text[:80]}' needs the band '{name}'. {have} If it is among them, "
            "say which with --sensor or --band-names."
        )

    def join(self, kind: str, parts: list[Formula], *extra: int, reach: int = 0) -> Formula:
        inputs = tuple(dict.fromkeys(name for part in parts for name in part.inputs))
        nodes, reach = 1 + sum(p.nodes for p in parts), reach + max(p.reach for p in parts)
        if nodes > MAX_NODES or reach > MAX_REACH:
            raise self.refuse(f"has over {MAX_NODES:,} parts, or reaches over {MAX_REACH} pixels")
        indices = tuple({index for part in parts for index in part.indices})
        return Formula(
            (kind, *(part.tree for part in parts), *extra), inputs, reach, nodes, indices
        )

    def call(self, name: str, arguments: list[ast.expr], depth: int) -> Formula:
        if name in texture.MEASURES:
            size = getattr(arguments[-1], "value", None) if len(arguments) == 2 else None
            if (
                size not in range(3, texture.MAX_SIZE + 1, 2)
                or not (inner := self.visit(arguments[0], depth)).inputs
            ):
                raise self.refuse(
                    f"needs a band and an odd size up to {texture.MAX_SIZE}: {name}(nir, 5)"
                )
            return self.join(
                name, [inner], int(size or 0), reach=int(size or 0) // 2 + (name == "contrast")
            )
        if name not in _FUNCTIONS:
            raise self.refuse(
                f"calls '{name}'. There are {listing([*_FUNCTIONS, *texture.MEASURES], 30)}"
            )
        if len(arguments) != (_FUNCTIONS[name][0] or max(len(arguments), 1)):
            raise self.refuse(
                f"gives {name} {len(arguments)} values, not {_FUNCTIONS[name][0] or 'some'}"
            )
        return self.join(name, [self.visit(argument, depth) for argument in arguments])

    def visit(self, node: ast.expr, depth: int) -> Formula:
        if (depth := depth + 1) > MAX_DEPTH:
            raise self.refuse(f"is nested over {MAX_DEPTH} deep")
        operator: Any = None
        match node:
            case ast.Name(id=name) | ast.Constant(value=str() as name):
                return self.name(name, depth)
            case ast.Constant(value=int() | float() as number) if abs(number) < 1e38:
                return Formula(("number", float(number)))
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                return self.call(name, arguments, depth)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                operands = [left, right]
            case ast.UnaryOp(operator, operand):
                operands = [operand]
            case ast.BoolOp(operator, [first, *others]):
                operands = [first, others[0] if len(others) == 1 else ast.BoolOp(operator, others)]
        if (kind := type(operator).__name__) not in _OPERATORS:
            raise self.refuse("may hold only bands, numbers, + - * / **, comparisons and functions")
        return self.join(kind, [self.visit(operand, depth) for operand in operands])


def usable_indices(source: Any) -> list[str]:
    """Return the indices that an image or a series has the bands and the units for."""
    usable = []
    for name in INDICES:
        try:
            formula = Formula.parse(name, source)
        except ImageryError:
            continue
        if source.product.quantity or not set(formula.indices) & set(NEED_REFLECTANCE):
            usable.append(name)
    return usable
