"""A known label for each item, such as a diagnosis or an example's truth, as a marker and a shade."""

from itertools import cycle, islice

import numpy as np
import pandas as pd

from dashboard.plots import style
from sampler.posterior.matching import ari

MARKERS = {
    "square": "■",
    "triangle": "▲",
    "diamond": "◆",
    "inverted_triangle": "▼",
    "plus": "✚",
    "star": "★",
    "hex": "⬢",
}
MOST = len(style.LABEL_COLOURS) - 1


class LabelStyles:
    """The commonest labels have a marker and a colour each. All other items are grey discs."""

    def __init__(self, groups: pd.Series) -> None:
        self.groups = groups
        self._known = groups.notna().to_numpy()
        self._codes, names = pd.factorize(groups, sort=True)
        counts = np.bincount(self._codes[self._known], minlength=len(names))
        named = np.sort(np.argsort(-counts, kind="stable")[:MOST])
        # The code of an unlabelled item is -1, which picks the spare last place.
        places = np.full(len(names) + 1, MOST)
        places[named] = np.arange(len(named))
        places = places[self._codes]
        self.markers = np.array([*islice(cycle(MARKERS), MOST), "circle"], object)[places]
        self.shades = (style.FADED + 1 + places).astype(np.uint8)
        self.key = list(
            zip(cycle(MARKERS.values()), style.LABEL_COLOURS, map(str, names[named]), strict=False)
        )
        rest = []
        if len(names) > len(named):
            rest.append(f"{len(names) - len(named):,} other")
        if not self._known.all():
            rest.append("no label")
        if rest:
            self.key.append(("●", style.LABEL_COLOURS[-1], ", or ".join(rest)))

    def agreement(self, clusters: np.ndarray) -> float:
        """The adjusted Rand index, over the items that have a label."""
        return ari(self._codes[self._known], clusters[self._known])
