"""Structural similarity (SSIM), with the usual 11-pixel Gaussian window."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from PIL import Image

WINDOW = np.exp(-(np.arange(-5, 6) ** 2) / (2 * 1.5**2))
WINDOW /= WINDOW.sum()
MEAN_STABILIZER = (0.01 * 255) ** 2
VARIANCE_STABILIZER = (0.03 * 255) ** 2


def ssim(first: Image.Image, second: Image.Image) -> float:
    """The mean over all windows and channels of two 8-bit pictures of one size. Equal pictures give 1."""
    x, y = np.asarray(first, dtype=np.float64), np.asarray(second, dtype=np.float64)
    mean_x, mean_y = local_mean(x), local_mean(y)
    squared_means = mean_x**2 + mean_y**2
    variances = local_mean(x**2 + y**2) - squared_means
    covariance = local_mean(x * y) - mean_x * mean_y
    luminance = (2 * mean_x * mean_y + MEAN_STABILIZER) / (squared_means + MEAN_STABILIZER)
    structure = (2 * covariance + VARIANCE_STABILIZER) / (variances + VARIANCE_STABILIZER)
    return float(np.mean(luminance * structure))


def local_mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
    for axis in (0, 1):
        values = sliding_window_view(values, WINDOW.size, axis=axis) @ WINDOW
    return values
