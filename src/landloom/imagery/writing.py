"""Writing imagery, with what is known of it, so that it is understood when it is read again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rasterio.windows import Window

from landloom.geodata.cog import TILE, write_tiled
from landloom.geodata.grid import Grid
from landloom.geodata.maps import write_records
from landloom.geodata.windows import Execution, map_windows, plan_windows
from landloom.imagery.image import Image
from landloom.imagery.product import Product


@contextmanager
def imagery_file(
    path: Path,
    grid: Grid,
    bands: Sequence[str] | None,
    count: int,
    product: Product,
    records: dict[str, Any],
    workers: int,
) -> Iterator[Any]:
    """Yield a float32 GeoTIFF to fill, whose bands have names unless they are None."""
    with write_tiled(
        path, grid, count=count, dtype="float32", nodata=np.nan, workers=workers
    ) as file:
        for index, name in enumerate(bands or (), start=1):
            file.set_band_description(index, name)
            if nanometres := product.wavelength(name):
                file.update_tags(index, ns="IMAGERY", CENTRAL_WAVELENGTH_UM=nanometres / 1000)
        write_records(
            file, "imagery", {"sensor": product.sensor, "quantity": product.quantity, **records}
        )
        yield file


def whole_tiles(block: tuple[int, int]) -> tuple[int, int]:
    """Return a block that holds whole tiles of the output, none of which is then packed twice."""
    return max(TILE, block[0] // TILE * TILE), -(-block[1] // TILE) * TILE


def write_image(image: Image, path: Path, execution: Execution) -> None:
    """Write an image's true values at a path that has been claimed."""
    bands, records = (
        None if image.unnamed >= set(image.bands) else image.bands,
        {"dates": image.dates},
    )
    with (
        image.open() as reader,
        imagery_file(
            path, image.grid, bands, len(image.bands), image.product, records, execution.workers
        ) as file,
    ):

        def work(window: Window) -> Any:
            values, valid = reader.read(window)
            return np.where(valid, values, np.float32(np.nan))

        pixel_bytes = reader.pixel_bytes + 12 * len(image.bands)
        plan = plan_windows(image.grid.window, whole_tiles(reader.block), pixel_bytes, execution)
        with map_windows(work, plan, execution, stage="Writing") as results:
            for window, values in results:
                file.write(values, window=window)
