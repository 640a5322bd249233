"""Draws kept within a fixed budget."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

TRACE = np.dtype(
    [("iteration", np.int64), ("clusters", np.int64)]
    + [(name, np.float64) for name in ("alpha", "log_alpha", "log_posterior", "entropy")]
)


@dataclass(frozen=True)
class Draws:
    """The draws at iterations origin + stride, origin + 2 stride, ... Never changed once made."""

    origin: int
    stride: int
    trace: np.ndarray  # draw
    labels: np.ndarray  # draw x item
    positions: np.ndarray  # K rows for each draw in turn x kind of parameter x sample

    @classmethod
    def empty(cls, origin: int, stride: int, items: int, position_shape: tuple[int, ...]) -> "Draws":
        labels, positions = np.empty((0, items), np.uint8), np.empty((0, *position_shape), np.float32)
        return cls(origin, stride, np.empty(0, TRACE), labels, positions)

    def __len__(self) -> int:
        return len(self.trace)

    @cached_property
    def offsets(self) -> np.ndarray:
        """Each draw's first row of `positions`."""
        return np.cumsum(self.trace["clusters"]) - self.trace["clusters"]

    def due(self, after: int, until: int) -> np.ndarray:
        """The iterations to record."""
        return np.arange(after + self.stride - (after - self.origin) % self.stride, until + 1, self.stride)

    def with_room(self, budget: int) -> "Draws":
        """Drop every second draw if the budget is full."""
        if len(self) < budget:
            return self
        stride = 2 * self.stride
        none = Draws.empty(self.origin, stride, self.labels.shape[1], self.positions.shape[1:])
        return none.extended(self)

    def extended(self, new: "Draws") -> "Draws":
        """With those of the new draws that fall on the stride. Labels and positions are cut to this width."""
        keep = (new.trace["iteration"] - self.origin) % self.stride == 0
        rows = np.repeat(keep, new.trace["clusters"])
        return Draws(
            self.origin,
            self.stride,
            _append(self.trace, new.trace[keep]),
            _append(self.labels, new.labels[keep, : self.labels.shape[1]]),
            _append(self.positions, new.positions[: len(rows)][rows, : self.positions.shape[1]]),
        )


def _append(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """A longer view of the same memory where there is room, so that readers of `old` need no copy."""
    size, memory = len(old) + len(new), old.base
    if not isinstance(memory, np.ndarray) or len(memory) < size:
        memory = np.empty((4 * size, *old.shape[1:]), old.dtype)
        memory[: len(old)] = old
    memory[len(old) : size] = new
    return memory[:size]
