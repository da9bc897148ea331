"""When to push frames apart and when to pull them together (section 4.4)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Window:
    """A stretch of sampling, by noise level: steps differ between samplers, sigmas do not."""

    high: float
    low: float

    @classmethod
    def between(cls, start: float, end: float, sigma_at: Callable[[float], float]) -> "Window":
        return cls(float(sigma_at(start)), float(sigma_at(end)))

    def __contains__(self, sigma: float) -> bool:
        return self.low < sigma <= self.high


@dataclass(frozen=True)
class Phase:
    alpha: float
    start: float  # as parts of the whole denoising, from 0 to 1
    end: float


Alphas = tuple[tuple[Window, float], ...]


def resolve(
    unmerge: Phase, merge: Phase, sigmas: Sequence[float], sigma_at: Callable[[float], float]
) -> Alphas:
    """The phases that apply to a run over `sigmas`.

    A run of one or two steps would unmerge and then jump over the merging, so it does neither.
    """
    apart, together = (Window.between(p.start, p.end, sigma_at) for p in (unmerge, merge))
    merging_follows = sigmas[-1] > together.low or any(s in together for s in sigmas[:-1])
    if merge.alpha and merge.start < merge.end and not merging_follows:
        return ((together, merge.alpha),)
    return ((apart, unmerge.alpha), (together, merge.alpha))


def alpha_at(alphas: Alphas, sigma: float) -> float:
    return next((alpha for window, alpha in alphas if alpha and sigma in window), 0.0)
