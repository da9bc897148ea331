"""Means with their uncertainty."""

from collections.abc import Sequence
from math import isnan, sqrt
from statistics import fmean, stdev

from scipy.stats import t


def interval(values: Sequence[float], digits: int = 1, scale: float = 1) -> str:
    """The mean of one value per story, and its 95% confidence interval (Student's t)."""
    values = [scale * value for value in values if not isnan(value)]
    if len(values) < 2:
        return f"{values[0]:.{digits}f}" if values else "-"
    margin = t.ppf(0.975, len(values) - 1) * stdev(values) / sqrt(len(values))
    return f"{fmean(values):.{digits}f} ± {margin:.{digits}f}"
