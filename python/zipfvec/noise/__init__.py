"""Noise policies, and the Zipf fit that gives the default one its rate."""

from zipfvec.noise.policies import (
    Noise,
    NoisePolicy,
    Power,
    Subsampled,
    distribution,
    resolve,
    spec_of,
)

__all__ = ["Noise", "NoisePolicy", "Power", "Subsampled", "distribution", "resolve", "spec_of"]
