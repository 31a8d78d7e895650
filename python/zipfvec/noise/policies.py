"""Noise policies: each maps the vocabulary's counts to weights."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from zipfvec import _core, zipf
from zipfvec._types import Array, Doubles, Key
from zipfvec.io.reading import read_bytes

NoisePolicy: TypeAlias = str | Callable[[Array], ArrayLike]
"""A spec such as ``"sub-l2"``, or a callable from the counts to weights on any scale."""

_ZIPF_SPECS = {
    "sub-l1": "wlse1",
    "sub-l2": "wlse2",
    "sub-mandelbrot": "mandelbrot",
    "sub-search": "search",
}


@dataclass(frozen=True)
class Power:
    """Noise in proportion to a power of the counts (Eq. 4). 0.75 is word2vec.c's."""

    exponent: float = 0.75

    def __str__(self) -> str:
        return f"power:{self.exponent}"

    def __call__(self, counts: Array) -> Doubles:
        return distribution(str(self), counts).probabilities


@dataclass(frozen=True)
class Subsampled:
    """Noise in proportion to the counts after sub-sampling (Eq. 17).

    The rate is ``multiple`` times the one that `zipf.fit` finds by ``method``.
    """

    method: str = "wlse2"
    multiple: float = 1.0

    def __post_init__(self) -> None:
        if self.method not in zipf.METHODS or not 0 < self.multiple < np.inf:
            raise ValueError(f"the noise needs one of {zipf.METHODS} and a multiple above 0")

    def __str__(self) -> str:
        name = next(spec for spec, method in _ZIPF_SPECS.items() if method == self.method)
        return name if self.multiple == 1 else f"{name}*{self.multiple}"

    def rate(self, counts: Array) -> float:
        """Fit the sub-sampling rate, times ``multiple``."""
        return self.multiple * zipf.fit(counts, self.method).rate

    def __call__(self, counts: Array) -> Doubles:
        return counts * zipf.keep_probability(counts, self.rate(counts))


@dataclass(frozen=True)
class Noise:
    """What a policy gives: a weight for each word."""

    weights: Doubles
    rate: float | None
    """The sub-sampling rate, if the policy has one."""

    @property
    def probabilities(self) -> Doubles:
        """The weights, scaled to sum to 1."""
        return _core.noise_probabilities(self.weights)


def resolve(policy: NoisePolicy) -> Callable[[Sequence[Key], Array], Noise]:
    """Check a policy now. The function that it returns applies it to keys and their counts."""
    if isinstance(policy, str):
        name, star, multiple = policy.partition("*")
        if name in ("sub-mandelbrot", "sub-search") or (star and name in _ZIPF_SPECS):
            return resolve(Subsampled(_ZIPF_SPECS[name], float(multiple) if star else 1))
        if policy.startswith("file:") and (path := policy.removeprefix("file:")):
            built_in = _core.listed_noise(read_bytes(path), path)
        else:
            built_in = _core.parse_noise(os.fsencode(policy))
        return lambda keys, counts: Noise(*built_in(_core.Vocabulary(keys, counts)))
    if not callable(policy):
        raise TypeError(f"noise must be a spec such as 'sub-l2' or a callable, not {policy!r}")

    def apply(keys: Sequence[Key], counts: Array) -> Noise:
        weights = np.asarray(policy(counts.astype(np.int64)), dtype=float)
        if weights.shape != counts.shape:
            raise ValueError(
                f"the noise gave weights of shape {weights.shape} for {len(keys)} words"
            )
        _core.noise_probabilities(weights)
        return Noise(weights, policy.rate(counts) if isinstance(policy, Subsampled) else None)

    return apply


def distribution(
    policy: NoisePolicy, counts: ArrayLike, keys: Sequence[Key] | None = None
) -> Noise:
    """Apply a policy to counts. Only ``file:PATH`` needs the keys."""
    values = np.asarray(counts)
    return resolve(policy)(range(len(values)) if keys is None else keys, values)


def spec_of(policy: Any) -> str | None:
    """Give the spec that rebuilds a policy, or None if it needs a file or your code."""
    if isinstance(policy, (str, Power, Subsampled)) and not str(policy).startswith("file:"):
        return str(policy)
    return None
