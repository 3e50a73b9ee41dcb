import numpy as np
import pytest
from synthetic import neighbour_agreement

from landloom import embed

pytest.importorskip("torch", reason="PyTorch, the extra 'deep', is not installed.")

from landloom.manifold.encoders import networks


def test_the_network_is_the_studys():
    import torch

    encoder = networks.make_encoder(4, 256)
    assert [layer.out_channels for layer in encoder[:20:4]] == [256, 128, 64, 32, 16]
    assert (encoder[-1].in_features, encoder[-1].out_features) == (16 * 8 * 8, 1024)
    assert networks.make_decoder(4, 64)(torch.zeros(2, 1024)).shape == (2, 4, 64, 64)


def test_batches_are_mostly_land_and_validation_half_water():
    water = np.concatenate([np.zeros(1_000), np.linspace(0, 1, 1_000), np.ones(8_000)])
    chances = networks.chances(water)
    assert chances[water < 0.1].sum() == pytest.approx(0.55)
    assert chances[water >= 0.9].sum() == pytest.approx(0.05)
    parts = networks.split(water, np.random.default_rng(0))
    assert (water[parts[1]] >= 0.5).mean() == 0.5
    assert sorted(np.concatenate(parts)) == list(range(10_000))


def test_training_ends_after_ten_epochs_of_matching_losses():
    assert networks.has_settled([(1, 2)] + [(1, 1.01)] * 10)
    assert not networks.has_settled([(1, 2)] + [(1, 1.01)] * 9)
    assert not networks.has_settled([(1 / n, 1 / n) for n in range(1, 12)])


def test_it_learns_a_scene_and_its_file_encodes_alike(scene, tmp_path):
    vectors = embed(scene, tmp_path / "v.parquet", size=10, encoder="autoencoder", epochs=4)
    losses = vectors.settings["losses"]
    assert vectors.values.shape == (108, 1024)
    assert vectors.settings["water_balanced"]
    assert losses[-1][1] < losses[0][1]
    assert neighbour_agreement(vectors.values, [int(name[-3:]) // 40 for name in vectors.ids]) == 1
    np.testing.assert_allclose(
        embed(scene, size=10, like=tmp_path / "v.parquet"), vectors, atol=1e-4
    )
