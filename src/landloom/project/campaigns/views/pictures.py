"""One picture of a task or an example."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import ExifTags, Image, ImageDraw, ImageFont, ImageOps

from landloom.errors import ImageryError
from landloom.project.campaigns.views.plots import Plot
from landloom.project.campaigns.views.sources import Source, Sources, discreetly

SIDE, LARGEST_PHOTOGRAPH = 768, 4_096
RED, DARK = "#ff2d2d", "#101215"
_PLOTS_ACROSS, _LEAST_PIXELS, _CLEAR_ENOUGH = 1.8, 48, 0.5
_FORMATS = ("JPEG", "PNG", "WEBP")


def packed(picture: Image.Image, kind: str = "JPEG") -> bytes:
    """Compress a picture, leaving out all that its file said of itself."""
    picture.info = {}
    enlarged = kind.upper() == "JPEG" and max(picture.size) < SIDE  # so its faults would show
    picture.save(content := io.BytesIO(), kind, quality=97 if enlarged else 85, method=1)
    return content.getvalue()


@contextmanager
def _opened(folder: Path, name: str) -> Iterator[Image.Image]:
    with discreetly():
        if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
            raise ImageryError(f"{name} lies outside the campaign's folder.")
        with Image.open(path, formats=_FORMATS) as picture:
            yield picture


def photograph_size(folder: Path, name: str) -> tuple[int, int]:
    """Return the width and height of one of a campaign's pictures, held upright."""
    with _opened(folder, name) as picture:
        on_its_side = picture.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return picture.size[::-1] if on_its_side else picture.size


def photograph(folder: Path, name: str, side: int = LARGEST_PHOTOGRAPH) -> Image.Image:
    """Read one of a campaign's pictures, upright and at most so many pixels across."""
    with _opened(folder, name) as picture:
        picture.thumbnail((side, side))
        return ImageOps.exif_transpose(picture).convert("RGB")


def framed(picture: Image.Image) -> Image.Image:
    """Draw the red box around all of a photograph."""
    if (times := SIDE / max(picture.size)) > 1:  # or the line would hide much of a small chip
        picture = picture.resize((round(picture.width * times), round(picture.height * times)))
    width = round(max(picture.size) / 150)
    corners = (0, 0, picture.width - 1, picture.height - 1)
    ImageDraw.Draw(picture).rectangle(corners, outline=RED, width=width)
    return picture


def _frame_metres(plot: Plot, pixel_metres: float) -> float:
    """Return the picture's side: the plot with its surroundings, and enough pixels."""
    return min(max(_PLOTS_ACROSS * plot.side, _LEAST_PIXELS * pixel_metres), 2 * plot.reach)


def _best(sources: Sources, plot: Plot) -> tuple[Source, int] | None:
    """Return the sharpest source in which most of the plot is seen, or else the clearest."""
    seen = []
    offered = sources.all("true-colour", "layer")
    if len(offered) == 1 and len(offered[0].view.series.scenes) == 1:
        return offered[0], 0
    for source in sorted(offered, key=lambda own: own.view.pixel_metres):
        if found := source.best_scene(source.around(plot)):
            if found[1] >= _CLEAR_ENOUGH:
                return source, found[0]
            seen.append((found[1], source, found[0]))
    return max(seen, key=lambda own: own[0])[1:] if seen else None


def _write(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, anchor: str) -> None:
    font = ImageFont.load_default(24)
    pen.text(at, text, "white", font, anchor, stroke_width=3, stroke_fill=DARK)


def _annotate(pen: ImageDraw.ImageDraw, metres: float, captured: str) -> None:
    power = 10 ** math.floor(math.log10(metres / 4))
    length = max(step * power for step in (1, 2, 5) if step * power <= metres / 4)
    left, bottom = 24, SIDE - 24
    bar = (left - 2, bottom - 8, left + length / metres * SIDE + 2, bottom)
    pen.rectangle(bar, "white", DARK, 2)
    label = f"{length / 1000:g} km" if length >= 1000 else f"{length:g} m"
    _write(pen, (left, bottom - 16), label, "ls")
    _write(pen, (SIDE - left, bottom), captured.replace("/", " / "), "rs")
    x = SIDE - 36
    pen.polygon([(x, 16), (x + 14, 52), (x, 44), (x - 14, 52)], "white", DARK, 2)
    _write(pen, (x, 58), "N", "mt")


def ground_picture(sources: Sources, plot: Plot) -> Image.Image:
    """Draw the best imagery around a plot, with its outline, scale, north and date."""
    shown, metres, captured = Image.new("RGBA", (1, 1)), _frame_metres(plot, 0), ""
    with discreetly():
        if best := _best(sources, plot):
            source, scene = best
            metres = _frame_metres(plot, source.view.pixel_metres)
            # Enlarging from a few samples of each pixel softens its edges, and invents nothing.
            grid = plot.grid(metres, min(SIDE, math.ceil(3 * metres / source.view.pixel_metres)))
            shown, captured = source.draw(scene, grid), source.view.captured(scene)
    (picture := Image.new("RGB", shown.size, DARK)).paste(shown, mask=shown)
    pen = ImageDraw.Draw(picture := picture.resize((SIDE, SIDE)))
    if shown.getbbox():
        _annotate(pen, metres, captured)
    else:
        _write(pen, (SIDE / 2, SIDE / 2), "No imagery\nSin imagen\nPas d'image", "mm")
    for ring in plot.rings:
        corners = (plot.metres_to(ring) / metres * (1, -1) + 0.5) * SIDE
        pen.line([*map(tuple, corners), tuple(corners[1])], RED, 4, "curve")
    return picture
