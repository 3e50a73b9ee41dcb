import numpy as np
import pytest
import rasterio
from synthetic import read_raster

import landloom
from landloom.errors import ModelError

CLOVER, CAROLINA = "s2_red_clover_valley", "landsat7_north_carolina"


@pytest.mark.parametrize("method", ["forest", "max-likelihood"])
@pytest.mark.parametrize(
    ("image", "labels", "bands", "floor"),
    [
        (f"{CLOVER}/crop20200802", f"{CLOVER}/train_polys7.shp", 10, 0.7),
        (f"{CLOVER}/crop20210708", f"{CLOVER}/train_polys7.shp", 10, 0.7),
        ("landsat7_gewata", "landsat7_gewata/training_polygons.gpkg", 6, 0.8),
        (CAROLINA, f"{CAROLINA}/landsat96_polygons.shp", 6, 0.6),
        (CAROLINA, f"{CAROLINA}/landsat96_points.shp", 6, 0.4),
        (CAROLINA, f"{CAROLINA}/landsat96_labelled_pixels.tif", 6, 0.6),
        ("s2_amazon_village/sen2.tif", "s2_amazon_village/training_polygons.gpkg", 12, 0.9),
        ("ts_s2_slovenia/ndvi.tif", "ts_s2_slovenia/LULC.gpkg", 68, 0.5),
    ],
)
def test_scenes_classify_as_they_lie(tmp_path, data, image, labels, bands, floor, method):
    image, labels = data / "imagery" / image, data / "imagery" / labels
    few = {"trees": 20} if method == "forest" else {}
    result = landloom.classify(
        image, labels, tmp_path / "m.tif", method=method, validate=True, **few
    )
    assert len(result.model.bands) == bands
    assert result.model.training["accuracy"]["overall_accuracy"] > floor


def test_north_carolinas_nodata_is_that_of_all_its_bands(tmp_path, data):
    folder = data / "imagery" / CAROLINA
    result = landloom.classify(
        folder, folder / "landsat96_polygons.shp", tmp_path / "m.tif", trees=20
    )
    empty = np.any([read_raster(path) < 0 for path in folder.glob("lsat7*.tif")], axis=0)
    codes = read_raster(result.path)
    np.testing.assert_array_equal(codes == 0, empty)
    assert result.model.legend[5].name == "forest"
    assert (codes == read_raster(folder / "strata.tif"))[~empty].mean() > 0.5
    assert "No usable pixels are left of agriculture" in " ".join(result.notes)


def test_a_model_crosses_dates_and_utm_zones_but_not_sensors(tmp_path, data):
    folder = data / "imagery" / CLOVER
    model = landloom.train(folder / "crop20200802", folder / "train_polys7.shp", trees=20)
    result = landloom.predict(folder / "crop20210708", model, tmp_path / "m.tif")
    with rasterio.open(result.path) as dataset:
        assert (dataset.crs, dataset.res) == ("EPSG:32611", (10, 10))
    assert model.training["dates"] == ["2020-08-02"]
    gewata = data / "imagery/landsat7_gewata"
    landsat = landloom.train(gewata, gewata / "training_polygons.gpkg", method="max-likelihood")
    with pytest.raises(ModelError, match="another sensor"):
        landloom.predict(data / "imagery/s2_amazon_village/sen2.tif", landsat, tmp_path / "n.tif")
