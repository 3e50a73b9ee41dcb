"""The study's autoencoder in PyTorch, and its water-balanced training. It uses a GPU if any."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

Array = NDArray[Any]

_FILTERS, _UNITS = (256, 128, 64, 32, 16), 1024
_BINS, _LAND_SHARE = 10, 0.55  # the driest bin's share of a batch; the others split the rest
_BATCH, _MOST_PER_EPOCH, _NOISE = 32, 8_192, 0.01
_MATCH, _PATIENCE = 0.05, 10


def device() -> Any:
    """Return the GPU, or else the processor."""
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def _block(inputs: int, outputs: int) -> list[Any]:
    return [nn.Conv2d(inputs, outputs, 3, padding=1), nn.ReLU(), nn.BatchNorm2d(outputs)]


def make_encoder(bands: int, side: int) -> Any:
    """Five blocks that each halve the picture, and a dense layer."""
    blocks = [[*_block(a, b), nn.MaxPool2d(2)] for a, b in pairwise((bands, *_FILTERS))]
    dense = nn.Linear(_FILTERS[-1] * (side // 32) ** 2, _UNITS)
    return nn.Sequential(*(layer for block in blocks for layer in block), nn.Flatten(), dense)


def make_decoder(bands: int, side: int) -> Any:
    """The encoder's mirror image."""
    core = (_FILTERS[-1], side // 32, side // 32)
    widths = pairwise((_FILTERS[-1], *_FILTERS[::-1]))
    blocks = [[*_block(a, b), nn.Upsample(scale_factor=2)] for a, b in widths]
    return nn.Sequential(
        nn.Linear(_UNITS, int(np.prod(core))),
        nn.Unflatten(1, core),
        *(layer for block in blocks for layer in block),
        nn.Conv2d(_FILTERS[0], bands, 3, padding=1),
        nn.Sigmoid(),
    )


def split(water: Array, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """Return the rows for training, validation and test.

    Validation is half water and half land, as far as a third of the water patches allows.
    """
    order = random.permutation(len(water))
    size = min(max(2, len(order) // 10), 1_024)
    test, rest = order[:size], order[size:]
    wet, dry = rest[water[rest] >= 0.5], rest[water[rest] < 0.5]
    half = min(size // 2, len(wet) // 3, len(dry) // 3)
    validation = np.concatenate([wet[:half], dry[:half]]) if half >= 2 else rest[:size]
    return np.setdiff1d(rest, validation), validation, test


def chances(water: Array) -> Array:
    """Return each patch's chance of being drawn, by its bin of water share."""
    bins = np.minimum(water * _BINS, _BINS - 1).astype(int)
    shares = np.where(bins == 0, _LAND_SHARE, (1 - _LAND_SHARE) / (_BINS - 1))
    # A bin of a few patches is drawn at most ten times as often as the average.
    weights = np.minimum(shares / np.bincount(bins)[bins], 10 / len(bins))
    return weights / weights.sum()


def has_settled(losses: list[tuple[float, float]]) -> bool:
    """Whether the test loss has matched the validation loss for ten epochs, and is not falling."""
    recent = losses[-_PATIENCE:]
    matched = all(abs(test - validation) <= _MATCH * validation for validation, test in recent)
    return len(recent) == _PATIENCE and matched and recent[-1][1] >= (1 - _MATCH) * recent[0][1]


def _augmented(clean: Any, turn: int) -> tuple[Any, Any]:
    clean = torch.rot90(clean, turn, (2, 3))
    luck = torch.rand_like(clean[:, :1])
    return clean.masked_fill(luck < _NOISE / 2, 0).masked_fill(luck > 1 - _NOISE / 2, 1), clean


def train(
    sample: Array,
    scaled: Callable[[Array], Array],
    water: Array | None,
    epochs: int,
    reach: Callable[[str, int, int], None],
) -> tuple[dict[str, Array], list[tuple[float, float]]]:
    """Return the encoder's weights, and the validation and test loss after each epoch.

    Args:
        sample: Patches as they are stored.
        scaled: Brings some of them to float32 from 0 to 1.
        water: Each patch's share of water; None draws all alike.
        epochs: The most to train for.
        reach: Takes progress.
    """
    random, where, (bands, side) = np.random.default_rng(0), device(), sample.shape[1:3]
    water = np.zeros(len(sample)) if water is None else water
    rows, *held_out = split(water, random)
    torch.manual_seed(0)
    network = nn.Sequential(make_encoder(bands, side), make_decoder(bands, side))
    network.to(where, memory_format=torch.channels_last)
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    size = max(4, min(_BATCH, _BATCH * 128**2 // side**2))
    steps, weights = -(-min(len(rows), _MOST_PER_EPOCH) // size), chances(water[rows])
    losses: list[tuple[float, float]] = []

    def batch(chosen: Array) -> Any:
        return torch.from_numpy(scaled(sample[chosen])).to(where)

    def loss_on(chosen: Array) -> float:
        parts = (batch(chosen[start : start + size]) for start in range(0, len(chosen), size))
        with torch.inference_mode():
            return sum(((network(x) - x) ** 2).mean().item() * len(x) for x in parts) / len(chosen)

    while len(losses) < epochs and not has_settled(losses):
        network.train()
        for step, chosen in enumerate(random.choice(rows, (steps, size), p=weights)):
            reach("Training the autoencoder", len(losses) * steps + step, epochs * steps)
            noisy, clean = _augmented(batch(chosen), int(random.integers(4)))
            optimiser.zero_grad()
            nn.functional.mse_loss(network(noisy), clean).backward()
            optimiser.step()
        network.eval()
        losses.append((loss_on(held_out[0]), loss_on(held_out[1])))
    state = network[0].state_dict()
    return {name: tensor.cpu().contiguous().numpy() for name, tensor in state.items()}, losses


def load(bands: int, side: int, weights: dict[str, Array]) -> Callable[[Array], Array]:
    """Return the trained encoder, as a function of scaled patches."""
    network, where = make_encoder(bands, side), device()
    network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
    network.to(where, memory_format=torch.channels_last).eval()

    def encode(batch: Array) -> Array:
        with torch.inference_mode():
            return network(torch.from_numpy(batch).to(where)).cpu().numpy()

    return encode
