"""How far reads scatter beyond the binomial."""

from sampler.target.base import Learnt
from sampler.target.counts import CountsTarget


def choose(target: CountsTarget) -> Learnt:
    return {"precision": None, "reason": ""}
