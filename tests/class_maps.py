"""Speckled maps, and whole-array twins of the work done on them."""

import numpy as np
from scipy import ndimage
from synthetic import write_raster

import landloom

EQUAL_AREA = "EPSG:6933"
NAMED = landloom.Legend.from_labels(["crop", "forest", "town", "water"])


def speckled(seed=0, shape=(61, 83), classes=4, noise=0.3, empty=0.08):
    """Blobs of the codes from 1, with noise, and holes of 0."""
    random = np.random.default_rng(seed)
    codes = ndimage.gaussian_filter(random.normal(size=(classes, *shape)), (0, 3, 3)).argmax(0) + 1
    codes = np.where(random.random(shape) < noise, random.integers(1, classes + 1, shape), codes)
    return np.where(random.random(shape) < empty, 0, codes).astype("uint8")


def write_map(path, codes, legend=None, **options):
    write_raster(path, codes, **{"nodata": 0} | options)
    return landloom.open_map(path, legend=legend)


def in_strips(rows, width=83, workers=2):
    """Little enough memory that a map is cut into strips of about this many rows."""
    return landloom.Execution(workers=workers, memory_mb=rows * width * 33 * workers / 2**20)


def patch_labels(codes, diagonal=False):
    """Each pixel's patch, numbered from 1 by its first pixel."""
    labels = np.zeros(codes.shape, int)
    for code in np.unique(codes[codes > 0]):
        own = ndimage.label(codes == code, np.ones((3, 3)) if diagonal else None)[0]
        labels[own > 0] = own[own > 0] + labels.max()
    first = np.unique(labels, return_index=True)[1]
    order = np.argsort(np.argsort(first[labels.ravel()[first] > 0])) + 1
    return np.append(0, order)[labels]


def touching(labels, diagonal=False):
    """Every pair of neighbouring patches, both ways round."""
    sides = [(labels[1:], labels[:-1]), (labels[:, 1:], labels[:, :-1])]
    corners = [(labels[1:, 1:], labels[:-1, :-1]), (labels[1:, :-1], labels[:-1, 1:])]
    pairs = {
        (int(a), int(b))
        for one, other in sides + corners * diagonal
        for a, b in zip(one.ravel(), other.ravel(), strict=True)
        if a and b and a != b
    }
    return pairs | {(b, a) for a, b in pairs}


def plain_sieve(codes, least, diagonal=False):
    while True:
        labels = patch_labels(codes, diagonal)
        sizes = np.bincount(labels.ravel())
        leaders, classes = np.arange(len(sizes)), np.zeros(len(sizes), codes.dtype)
        classes[labels] = codes
        for own, other in touching(labels, diagonal):
            best = leaders[own]
            if sizes[own] < least and (sizes[other], -other) > (sizes[best], -best):
                leaders[own] = other
        if (leaders == np.arange(len(sizes))).all():
            return codes
        while (leaders != leaders[leaders]).any():
            leaders = leaders[leaders]
        codes = classes[leaders][labels]
