"""The posterior of each of the Gaussian model's priors against its slider, and a click to adopt it."""

import numpy as np
import panel as pn

from dashboard.app.background import Background
from dashboard.app.session import Session
from dashboard.components.labels import label
from dashboard.components.theme import Card
from dashboard.plots.scene import Scene
from dashboard.sidebar.form import Fields
from dashboard.tabs.tune.parts import Sentence, View, button, pane
from dashboard.tabs.tune.prior_plots import PriorPosterior
from sampler.runtime.snapshot import Snapshot
from sampler.settings import GAUSSIAN_PRIOR, Settings
from sampler.tuning.comparison import Outcome
from sampler.tuning.learnt import LearntPrior, learnt_priors


class PriorCard:
    """Once a prior is set it has no more draws, so its last posterior stays on show, faded."""

    def __init__(self, name: str, fields: Fields) -> None:
        self._name, self._session = name, fields.session
        self.posterior: LearntPrior | None = None
        self._plot = PriorPosterior(
            f"learnt-{name}", f"{label(name)}, log scale", Settings.param[name].softbounds
        )
        self._summary = Sentence(min_height=38)
        self._adopt = button(f"Adopt {label(name)}", self._adopt_median)
        self.layout = Card(
            label(name),
            pn.Row(self._summary.pane, self._adopt, sizing_mode="stretch_width"),
            pane(self._plot.figure),
            fields.widget(name, margin=(4, 8, 8, 8), min_height=64),
            caption="Its posterior. The dashed line is the value that you set, or else the paper's.",
        )

    def draw(self, snapshot: Snapshot, latest: LearntPrior | None) -> None:
        self.posterior = posterior = latest or self.posterior
        value = getattr(snapshot.settings, self._name)
        self._plot.draw(posterior.draws if posterior else np.empty(0), value, faded=latest is None)
        self._adopt.disabled = posterior is None
        if latest:
            self._summary.say("Median <b>{}</b>", latest)
        elif self._name in snapshot.model.learnt:
            self._summary.say("Waiting for draws.")
        else:
            held = "The paper's value," if self._name in snapshot.settings.unset_priors else "Set to"
            earlier = f"It was learnt as {posterior}." if posterior else ""
            self._summary.say("{} <b>{}</b>. {}", held, f"{value:g}", earlier)

    def _adopt_median(self, _: object) -> None:
        if self.posterior:
            self._session.change(**{self._name: self.posterior.median})


class LearningView(View):
    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        super().__init__(session, outcomes)
        fields = Fields(session=session)
        self._cards = {name: PriorCard(name, fields) for name in GAUSSIAN_PRIOR}
        self._selection: object = None
        self._learn = button("Learn all three", self._learn_all, variant="contained")
        self._adopt = button("Adopt all three", self._adopt_all)
        self._summary = Sentence()
        self._body = pn.Row(*(card.layout for card in self._cards.values()), sizing_mode="stretch_both")
        top = pn.Row(self._learn, self._adopt, self._summary.pane, sizing_mode="stretch_width", min_height=46)
        self.layout = pn.Column(top, self._body, sizing_mode="stretch_both")

    def forget(self) -> None:
        for card in self._cards.values():
            card.posterior = None

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        if snapshot.model.selection is not self._selection:  # What was learnt was for another likelihood.
            self._selection = snapshot.model.selection
            self.forget()
        latest, obstacle = learnt_priors(snapshot), _obstacle(snapshot.settings)
        for name, card in self._cards.items():
            card.draw(snapshot, latest.get(name))
        self._body.visible = not obstacle
        self._learn.disabled = bool(obstacle) or len(snapshot.model.learnt) == len(self._cards)
        self._adopt.disabled = not all(card.posterior for card in self._cards.values())
        self._summary.say("{}", obstacle or _advice(snapshot))

    def _learn_all(self, _: object) -> None:
        self._session.change(learn_priors="on", **dict.fromkeys(GAUSSIAN_PRIOR))

    def _adopt_all(self, _: object) -> None:
        cards = self._cards.items()
        self._session.change(**{name: card.posterior.median for name, card in cards if card.posterior})


def _obstacle(settings: Settings) -> str:
    if settings.model != "gaussian":
        return "These are the Gaussian model's priors. With read counts, depth sets the width of a cluster."
    if settings.algorithm == "published":
        return "The published algorithm holds its priors. Choose the fast one under More settings."
    return ""


def _advice(snapshot: Snapshot) -> str:
    if not snapshot.model.learnt:
        return "No prior is being learnt. Learn all three unsets them, and samples them with the clusters."
    if snapshot.burning_in:
        return "The chains are burning in, so these posteriors are provisional."
    return "Adopt sets a prior to its posterior median. A value that you set stands until you unset it."
