"""Files that campaigns are made of, on the synthetic scene."""

import numpy as np
import pandas as pd
import synthetic
from PIL import ExifTags, Image
from sqlalchemy import select

from landloom.project.campaigns import tables


def points(count=30, row=10):
    """Points across the three stripes, from a row down, with `id` and their true `class`."""
    places = [(5 + n % 12 * 10, row + n // 12 * 2) for n in range(count)]
    frame = synthetic.frame([(synthetic.NAMES[c // 40], synthetic.point(c, r)) for c, r in places])
    frame.insert(0, "id", range(1, count + 1))
    return frame


def write_points(path, count=30, row=10, **more):
    frame = points(count, row).to_crs(4326)
    table = pd.DataFrame(frame.drop(columns="geometry"))
    table.assign(lon=frame.geometry.x, lat=frame.geometry.y, **more).to_csv(path, index=False)
    return str(path)


def write_photograph(path, seed, size=(64, 48), place=None, orientation=1):
    path.parent.mkdir(parents=True, exist_ok=True)
    values = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), dtype="uint8")
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.ImageDescription] = orientation, "secret"
    if place:
        exif[ExifTags.IFD.GPSInfo] = dict(zip((1, 2, 3, 4), place, strict=True))
    Image.fromarray(values).resize(size).save(path, exif=exif)
    return path


def write_photographs(folder, count=6, first=0):
    for number in range(first, first + count):
        write_photograph(folder / ("yes", "no")[number % 2] / f"IMG_{number}.jpg", number)
    return str(folder)


def tasks_of(campaign):
    query = select(tables.tasks).filter_by(campaign_id=campaign.id).order_by("number")
    return pd.DataFrame([row._asdict() for row in campaign.store.rows(query)]).set_index("name")


def files_of(project):
    return [path for path in (project.folder / "campaigns").rglob("*") if path.is_file()]
