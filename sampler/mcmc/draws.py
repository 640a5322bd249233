"""Draws kept within a fixed budget."""

import threading
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sampler.settings import GAUSSIAN_PRIOR

TRACE = np.dtype(
    [("iteration", np.int64), ("clusters", np.int64)]
    + [(name, np.float64) for name in ("alpha", "log_alpha", "log_posterior", "entropy", *GAUSSIAN_PRIOR)]
)
"""A prior that is not learnt is recorded as NaN."""


class _Room:
    """Memory with space to spare, so that adding draws does not copy the earlier ones.

    Successive `Draws` are ever longer views of it. Each stretch is handed out once, so that two chains that
    go on from the same draws never write to the same place.
    """

    _lock = threading.Lock()

    def __init__(self, like: np.ndarray, size: int) -> None:
        self.memory, self._used = np.empty((size, *like.shape[1:]), like.dtype), 0

    def claim(self, start: int, end: int) -> bool:
        with self._lock:
            free = start == self._used and end <= len(self.memory)
            if free:
                self._used = end
            return free


@dataclass(frozen=True)
class Draws:
    """The draws at iterations origin + stride, origin + 2 stride, ... Never changed once made."""

    origin: int
    stride: int
    trace: np.ndarray  # draw
    labels: np.ndarray  # draw x item
    positions: np.ndarray  # K rows for each draw in turn x kind of parameter x sample
    rooms: tuple[_Room | None, ...] = field(default=(None, None, None), repr=False, compare=False)

    @classmethod
    def empty(cls, origin: int, stride: int, items: int, position_shape: tuple[int, ...]) -> Draws:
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

    def with_room(self, budget: int) -> Draws:
        """Drop every second draw if the budget is full."""
        if len(self) < budget:
            return self
        stride = 2 * self.stride
        none = Draws.empty(self.origin, stride, self.labels.shape[1], self.positions.shape[1:])
        return none.extended(self)

    def extended(self, new: Draws) -> Draws:
        """With those of the new draws that fall on the stride. Labels and positions are cut to this width."""
        keep = (new.trace["iteration"] - self.origin) % self.stride == 0
        rows = np.repeat(keep, new.trace["clusters"])
        added = (
            new.trace[keep],
            new.labels[keep, : self.labels.shape[1]],
            new.positions[: len(rows)][rows, : self.positions.shape[1]],
        )
        held = self.trace, self.labels, self.positions
        (trace, labels, positions), rooms = zip(
            *map(_append, held, added, self.rooms, strict=True), strict=True
        )
        return Draws(self.origin, self.stride, trace, labels, positions, rooms)


def _append(old: np.ndarray, new: np.ndarray, room: _Room | None) -> tuple[np.ndarray, _Room]:
    size = len(old) + len(new)
    if room is None or not room.claim(len(old), size):
        room = _Room(old, 4 * size)
        room.claim(0, size)
        room.memory[: len(old)] = old
    room.memory[len(old) : size] = new
    joined = room.memory[:size]
    joined.flags.writeable = False
    return joined, room
