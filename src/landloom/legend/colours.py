"""Colours for classes that were given none."""

import colorsys
import re
from collections.abc import Collection, Iterable
from itertools import product

from landloom.errors import LegendError

Rgb = tuple[int, int, int]

# What readers of land-cover maps expect, by the start of a word in English, Spanish, French,
# Portuguese or German. The first match wins, so "wet meadow" is wetland and not grass.
_CUSTOMARY = {
    r"no[nt]?\b|non(crop|forest)": "#d9d2c3",
    "wet|marsh|swamp|bog|hydric|mangr|humedal|marais": "#45b5aa",
    r"water|lake|river|ocean|sea\b|[aá]gua|eau|wasser": "#2166ac",
    "forest|tree|wood|bosque|for[eê]t|floresta|wald": "#14602e",
    "urban|urbain|built|develop|village|settle|imperv|artificial|building|resident": "#c8322b",
    "crop|agri|farm|cultiv|arable|field|acker": "#efc94c",
    "grass|pasture|meadow|herb|pasto|prader|prairie": "#a6d96a",
    "shrub|scrub|bush|matorral|arbust": "#a07a2c",
    "sand|beach|dune|sediment": "#f6e8c3",
    "bare|barren|soil|rock|dry|suelo": "#b3a69a",
    r"snow|ice\b|glaci|nieve|neige": "#eef4fb",
}
_PREFERRED = "#e69f00 #56b4e9 #882255 #f0e442 #009e73 #d55e00 #cc79a7 #332288 #999933".split()
_CLEARLY_APART = 55.0


def to_rgb(colour: str) -> Rgb:
    """Split '#rrggbb' into three numbers from 0 to 255."""
    red, green, blue = bytes.fromhex(colour[1:])
    return red, green, blue


def _to_hex(rgb: Iterable[float]) -> str:
    return "#" + bytes(round(part) for part in rgb).hex()


def parse_colour(text: str) -> str:
    """Return '#rrggbb' for a hexadecimal colour, 'red,green,blue' or a CSS colour name."""
    text = text.strip().lower()
    if found := re.fullmatch(r"#?([0-9a-f]{6})(?:[0-9a-f]{2})?", text):
        return f"#{found[1]}"
    numbers = re.match(r"(?:rgba?\()?(\d+)[,; ]+(\d+)[,; ]+(\d+)", text)
    if numbers and all(int(part) < 256 for part in numbers.groups()):
        return _to_hex(map(int, numbers.groups()))
    if re.fullmatch(r"#[0-9a-f]{3}|[a-z ]+", text):
        from matplotlib import colors

        if colors.is_color_like(name := text.replace(" ", "")):
            return colors.to_hex(name)
    raise LegendError(f"'{text}' is not a colour. Write it like #1a7f37.")


def _distance(first: str, second: str) -> float:
    """Colour difference that gives little credit to red against green, which many cannot see."""
    red, green, blue = (a - b for a, b in zip(to_rgb(first), to_rgb(second), strict=True))
    light = 0.3 * red + 0.6 * green + 0.1 * blue
    return (light**2 + (0.6 * ((red + green) / 2 - blue)) ** 2 + (0.25 * (red - green)) ** 2) ** 0.5


def _shades(colour: str) -> list[str]:
    hue, _, saturation = colorsys.rgb_to_hls(*(part / 255 for part in to_rgb(colour)))
    return [
        _to_hex(255 * part for part in colorsys.hls_to_rgb((hue + turn) % 1, light, saturation))
        for light, turn in product((0.25, 0.35, 0.45, 0.55, 0.65, 0.75), (0, -0.04, 0.04))
    ]


def customary_colour(name: str) -> str | None:
    """Return the colour that a class of this name usually has, if there is one."""
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", name).casefold()
    return next((c for start, c in _CUSTOMARY.items() if re.search(rf"\b({start})", words)), None)


def free_colour(taken: Collection[str], like: str | None) -> str:
    """Return a colour that stands apart from those taken: `like`, or a shade of it, if given."""
    if like and like not in taken:
        return like
    rivals = list(taken)[-64:]  # nobody tells more apart, and long legends stay quick

    def gap(colour: str) -> float:
        return min((_distance(colour, other) for other in rivals), default=_CLEARLY_APART)

    if shades := [shade for shade in (_shades(like) if like else []) if shade not in taken]:
        return max(shades, key=gap)
    if clear := [c for c in _PREFERRED if gap(c) >= _CLEARLY_APART and c not in taken]:
        return clear[0]
    # An odd step visits every 24-bit colour once, so these candidates are new each time.
    steps = range(24 * len(taken), 24 * len(taken) + 24)
    return max((f"#{step * 0x9E3779 % 2**24:06x}" for step in steps), key=gap)
