"""A power function that becomes vector instructions, which the C library's does not.

Numba's cache does not notice an edit to this file: touch its users.
"""

import numpy as np
from numba.extending import register_jitable

f32 = np.float32


@register_jitable(fastmath=True, forceinline=True, error_model="numpy")
def power(base: np.float32, exponent: np.float32) -> np.float32:
    """Return base ** exponent for a positive base, to about four digits."""
    bits = f32(base).view(np.int32)
    m = np.int32(bits & 0x7FFFFF | 0x3F800000).view(np.float32) - f32(1)
    tail = f32(0.415398) + m * (f32(-0.194390) + m * f32(0.045871))
    series = m * (f32(1.441825) + m * (f32(-0.708675) + m * tail))  # log2(1 + m), by least squares
    log2 = f32(np.int32(bits >> 23)) - f32(127) + series
    shifted = min(max(exponent * log2 + f32(127), f32(1)), f32(254))
    whole = np.int32(shifted)
    r = shifted - f32(whole)
    fraction = f32(1) + r * (f32(0.695430) + r * (f32(0.226940) + r * f32(0.077381)))
    return fraction * np.int32(whole << 23).view(np.float32)
