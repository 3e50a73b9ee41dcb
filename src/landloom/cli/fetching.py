"""The command that fetches imagery."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

import landloom
from landloom.cli import options as o
from landloom.cli.options import valued
from landloom.cli.present import print_notes, print_table
from landloom.errors import counted

Area = Annotated[str, valued("FILE", "A boundary, or WEST,SOUTH,EAST,NORTH in degrees.")]
Output = Annotated[Path, valued("FOLDER", "A new folder, or one to resume.", "--output", "-o")]
Dates = Annotated[str | None, valued("PERIOD", "Such as 2021, 2021-06 or 2021-06-01/2021-08-31.")]
Collection = Annotated[
    str, Option(metavar="NAME", help="sentinel-2, landsat, elevation, or a collection's id.")
]
Catalog = Annotated[
    str | None, valued("NAME", "earth-search, planetary-computer, or the address of a STAC API.")
]
MaxCloud = Annotated[float, Option(metavar="PERCENT", help="The most cloud in a whole scene.")]
Bands = Annotated[str | None, valued("NAMES", "Fetch only these bands, such as red,nir.")]
Elevation = Annotated[bool, Option("--elevation", help="Also fetch the Copernicus DEM.")]


def _show(facts: dict[str, Any]) -> None:
    if scenes := facts["scenes"]:
        covers = (scene["cloud_cover"] for scene in scenes)
        print_table(
            {
                "Date": [scene["time"][:10] for scene in scenes],
                "Cloud": ["-" if cover is None else f"{cover:.0f}%" for cover in covers],
                "Scene": [scene["name"] for scene in scenes],
            }
        )
        reused = f", of which {facts['reused']:,} fetched earlier" if facts["reused"] else ""
        print(f"\n{counted(len(scenes), 'scene')} in {facts['folder']}{reused}.")
    if facts["elevation"]:
        print(f"Elevation: {facts['elevation']}")


def fetch(
    area: Area,
    output: Output,
    dates: Dates = None,
    collection: Collection = "sentinel-2",
    catalog: Catalog = None,
    max_cloud: MaxCloud = 60,
    bands: Bands = None,
    elevation: Elevation = False,
    as_json: o.Json = False,
) -> None:
    """Fetch an area's imagery or elevation from a STAC catalogue."""
    fetched = landloom.fetch(
        area,
        dates,
        output,
        collection=collection,
        catalog=catalog,
        max_cloud=max_cloud,
        bands=o.names(bands),
        elevation=elevation,
    )
    print_notes(fetched.notes)
    if as_json:
        print(json.dumps(fetched.facts()))
    else:
        _show(fetched.facts())


COMMANDS = (fetch,)
