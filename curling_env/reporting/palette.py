"""Cutting a picture down to a few colours."""

import numpy as np


def choose_palette(pixels: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """At most `size` of the (n, 3) pixels' own colours, and each pixel's index among them.

    Each pick is the colour with the most error so far. Flat colours therefore come out exact, where
    Pillow's quantisers average them and a sliding stone would stain the ice.
    """
    codes = pixels.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32)
    _, first, inverse, counts = np.unique(
        codes, return_index=True, return_inverse=True, return_counts=True
    )
    colours = pixels[first].astype(np.int32)
    error = np.full(len(colours), 1 << 20)
    nearest = np.zeros(len(colours), np.uint8)
    picks: list[int] = []
    while len(picks) < size and error.any():
        picks.append(int(np.argmax(counts * error)))
        distance = np.square(colours - colours[picks[-1]]).sum(axis=1)
        nearest[distance < error] = len(picks) - 1
        error = np.minimum(error, distance)
    return colours[picks].astype(np.uint8), nearest[inverse]
