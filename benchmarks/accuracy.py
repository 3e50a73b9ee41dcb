"""Every method's held-out accuracy on every labelled scene. Prints a Markdown table.

python benchmarks/accuracy.py [--tune]
"""

import sys

from measure import DATA, heading, row

from landloom.classifiers.methods import METHODS
from landloom.workflows.comparing import compare

CLOVER, CAROLINA = "s2_red_clover_valley", "landsat7_north_carolina"
SCENES = {
    "Amazon village": ("s2_amazon_village/sen2.tif", "s2_amazon_village/training_polygons.gpkg"),
    "Gewata": ("landsat7_gewata", "landsat7_gewata/training_polygons.gpkg"),
    "Mato Grosso, 2011/12": ("ts_modis_mato_grosso", "ts_modis_mato_grosso/samples.csv"),
    "North Carolina, polygons": (CAROLINA, f"{CAROLINA}/landsat96_polygons.shp"),
    "North Carolina, points": (CAROLINA, f"{CAROLINA}/landsat96_points.shp"),
    "Red Clover, 2020": (f"{CLOVER}/crop20200802", f"{CLOVER}/train_polys7.shp"),
    "Red Clover, 2021": (f"{CLOVER}/crop20210708", f"{CLOVER}/train_polys7.shp"),
    "Slovenia": ("ts_s2_slovenia/ndvi.tif", "ts_s2_slovenia/LULC.gpkg"),
}
READING = {"Mato Grosso, 2011/12": {"period": "2011-09/2012-08", "features": "stats,every:16"}}


def cell(standing):
    if not standing.accuracy:
        return "–"
    text = f"{100 * standing.accuracy.estimate:.1f}"
    return text if standing.difference and standing.difference.estimate else f"**{text}**"


def main(tune):
    heading("Held-out accuracy, %", "Scene", "Groups", *METHODS, "The best's 95% interval")
    for name, paths in SCENES.items():
        image, labels = (DATA / "imagery" / path for path in paths)
        result = compare(image, labels, tune=tune, **READING.get(name, {}))
        best, cells = result.standings[0].accuracy, [cell(result[method]) for method in METHODS]
        interval = f"{100 * best.low:.0f} to {100 * best.high:.0f}"
        row(name, result.to_dict()["groups"], *cells, interval)


if __name__ == "__main__":
    main("--tune" in sys.argv)
