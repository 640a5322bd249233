"""What the plots need of a data set, worked out once."""

from sampler.data import Counts, Data
from sampler.posterior.live import Tracker
from sampler.posterior.projection import component_axes, sample_axes


class Scene:
    def __init__(self, data: Data) -> None:
        self.data, self.tracker = data, Tracker(data)
        self.values, self.variances, self.names = data.values, data.variances, data.ids.to_numpy(object)
        self.counts = isinstance(data, Counts)
        self.axes = sample_axes([f"VAF, {name}" if self.counts else name for name in data.samples])
        if len(self.axes) > 2:
            self.axes = component_axes(self.values) + self.axes
