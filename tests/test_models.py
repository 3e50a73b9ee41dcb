import io
import json
import pickle
import zipfile

import numpy as np
import pytest
from synthetic import BANDS, imagery, polygons, read_raster, shifted, truth, write_raster

import landloom
from landloom.classifiers.methods import METHODS
from landloom.errors import ImageryError, ModelError

VALUES = imagery(truth(), seed=1)


@pytest.fixture
def model(tmp_path, scene):
    landloom.train(scene, polygons(), tmp_path / "a.model", trees=10)
    return tmp_path / "a.model"


def predict(tmp_path, model, values, names, by_position=False, any_units=False, **options):
    image = write_raster(tmp_path / "other.tif", values, names=names, **options)
    result = landloom.predict(
        image, model, tmp_path / "map.tif", by_position=by_position, any_units=any_units
    )
    return read_raster(result.path)


def rewrite(path, name, content):
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for member, old in members.items():
            archive.writestr(member, content(old) if member == name else old)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_model_decides_as_the_one_in_memory(tmp_path, method):
    values = imagery(truth(), noise=900)
    trained = landloom.train(write_raster(tmp_path / "a.tif", values), polygons(), method=method)
    trained.save(tmp_path / "a.model")
    loaded, pixels = landloom.load_model(tmp_path / "a.model"), values.reshape(4, -1).T
    np.testing.assert_array_equal(loaded.predict(pixels), trained.predict(pixels))
    assert (loaded.legend, loaded.training) == (trained.legend, trained.training)


def test_bands_are_matched_by_name_in_any_order(tmp_path, model):
    values = np.concatenate([VALUES[::-1], VALUES[:1]])
    assert (predict(tmp_path, model, values, ("b8", "B4", "B03", "B2", "B11")) == truth()).all()


@pytest.mark.parametrize(
    ("names", "options", "cause"),
    [
        (
            ("B02", "B03", "B04", "B8A"),
            {},
            "lacks B08. The model needs B02, B03, B04, B08; the image has",
        ),
        (("B02", "B03", "B04"), {}, "lacks B08"),
        (None, {}, "lacks B02, B03, B04, B08.*--by-position"),
        (("B02", "B03", "B04"), {"by_position": True}, "numbers of bands differ"),
        (
            ("B1", "B2", "B3", "B4", "B8"),
            {"transform": shifted(0, 0, 3)},
            "another sensor.*B1.*30 m",
        ),
    ],
)
def test_the_wrong_bands_are_refused_by_name(tmp_path, model, names, options, cause):
    with pytest.raises(ModelError, match=cause):
        predict(tmp_path, model, VALUES[np.arange(len(names or BANDS)) % 4], names, **options)
    assert not (tmp_path / "map.tif").exists()


def test_unnamed_bands_go_by_position(tmp_path, model):
    assert (predict(tmp_path, model, VALUES, None, by_position=True) == truth()).all()
    (tmp_path / "map.tif").unlink()
    unnamed = landloom.train(tmp_path / "other.tif", polygons(), trees=10)
    with pytest.raises(ModelError, match="4 unnamed bands, but the image has 5"):
        predict(tmp_path, unnamed, VALUES[[0, 0, 1, 2, 3]], None)
    assert (predict(tmp_path, unnamed, VALUES, None) == truth()).all()


def test_reflectance_from_0_to_1_is_refused_by_a_model_of_integers(tmp_path, model):
    with pytest.raises(ModelError, match="other units"):
        predict(tmp_path, model, VALUES / 10_000, BANDS)
    assert predict(tmp_path, model, VALUES / 10_000, BANDS, any_units=True).all()


def test_an_image_with_no_valid_pixel_is_refused(tmp_path, model):
    with pytest.raises(ImageryError, match="No pixel"):
        predict(tmp_path, model, 0 * VALUES, BANDS, nodata=0)


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_pickle_is_never_run(tmp_path, model):
    stream = io.BytesIO()
    np.save(stream, np.array([Trap(tmp_path / "sprung")]), allow_pickle=True)
    rewrite(model, "band.npy", lambda _: stream.getvalue())
    (tmp_path / "b.model").write_bytes(pickle.dumps(Trap(tmp_path / "sprung")))
    for path in (model, tmp_path / "b.model"):
        with pytest.raises(ModelError, match="not a Landloom model"):
            landloom.load_model(path)
    assert not (tmp_path / "sprung").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 99}, "newer Landloom"),
        ({"codes": [1, 2]}, "damaged"),
        ({"codes": [1, 2, 9]}, "damaged"),
        ({"bands": 1}, "damaged"),
    ],
)
def test_a_model_file_that_does_not_add_up(model, change, cause):
    rewrite(model, "model.json", lambda old: json.dumps(json.loads(old) | change))
    with pytest.raises(ModelError, match=cause):
        landloom.load_model(model)


def test_a_truncated_model(model):
    model.write_bytes(model.read_bytes()[:-200])
    with pytest.raises(ModelError, match="damaged"):
        landloom.load_model(model)
