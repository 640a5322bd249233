"""What the prior expects before it has seen the data, and a way to say what it should."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import panel as pn
import panel_material_ui as pmui

from dashboard.app.background import Background
from dashboard.app.session import Session
from dashboard.components.labels import with_labels
from dashboard.components.private_hooks import changing_menu
from dashboard.components.theme import WRAPS, Card, at_least_high, at_most_wide
from dashboard.plots.plane import Plane, between
from dashboard.plots.scene import Scene
from dashboard.tabs.tune.parts import FIELD, Sentence, View, box, button, cluster_range, in_words, pane
from dashboard.tabs.tune.prior_plots import CountPrior, PriorDraws
from sampler.errors import InputError
from sampler.formats.text.choices import counted
from sampler.models.gaussian.model import GaussianModel
from sampler.models.model import Model
from sampler.runtime.snapshot import Snapshot
from sampler.tuning import prior
from sampler.tuning.comparison import Outcome
from sampler.tuning.learnt import learnt_priors

DRAWN = 12


class PriorView(View):
    def __init__(self, session: Session, outcomes: Background[Outcome]) -> None:
        super().__init__(session, outcomes)
        self._counts, self._draws = CountPrior(), PriorDraws()
        self._scene: Scene | None = None
        self._drawn: tuple = ()
        self._counted: tuple = ()
        self._seed = 0
        self._solving: Background[dict[str, float]] = Background()

        self._fewest = box("From", value="3", width=64)
        self._most = box("To", value="8", width=64)
        self._width = box("Standard deviation", width=146)
        self._across, self._up = (
            changing_menu(label=name, **FIELD, **at_most_wide(180)) for name in ("Across", "Up")
        )
        self._expected, self._typical = Sentence(min_height=38), Sentence(min_height=38)
        self._width_row = _request(
            "I expect about this wide:",
            self._width,
            button("Set β₀ and κ₀", self._expect_width, variant="contained"),
        )
        counts = Card(
            "How many clusters the prior expects",
            self._expected.pane,
            pane(self._counts.figure),
            _request(
                "I expect this many:",
                self._fewest,
                self._most,
                button("Set the α prior", self._expect_clusters, variant="contained"),
            ),
            caption="Before it has seen any value. It follows the α prior and C in the sidebar.",
        )
        self._card = Card(
            "What the prior's clusters look like",
            self._typical.pane,
            pn.Row(
                self._across,
                self._up,
                button("Draw again", self._draw_again, variant="text"),
                sizing_mode="stretch_width",
            ),
            pane(self._draws.figure),
            self._width_row,
            share=1.15,
        )
        self.layout = pn.Column(
            pn.Row(counts, self._card, sizing_mode="stretch_both", styles=at_least_high(420)),
            sizing_mode="stretch_both",
        )

    def forget(self) -> None:
        self._scene = None

    def follow(self, snapshot: Snapshot, scene: Scene) -> None:
        model, several = snapshot.model, len(scene.axes) > 1
        if scene is not self._scene:
            self._scene, options = scene, {axis.name: axis for axis in scene.axes}
            self._across.param.update(options=options, value=scene.axes[0], visible=several)
            self._up.param.update(options=options, value=scene.axes[several], visible=several)
        axes = self._across.value, self._up.value if several else None
        learnt = _medians(snapshot)
        if (wanted := (model, learnt, model.description(), axes, self._seed)) != self._drawn:
            self._drawn = wanted
            self._draw_clusters(model, learnt, Plane(scene.values, scene.variances, *axes), scene.scale)
        if (wanted_counts := (model, _number(self._fewest) or 0, _number(self._most) or 0)) != self._counted:
            self._counted = wanted_counts
            self._draw_counts(*wanted_counts)

    def _draw_counts(self, model: Model, fewest: float, most: float) -> None:
        probabilities = prior.cluster_prior(model.data, **model.settings.as_dict())
        # Just inside the tails that `expect_clusters` aims for, so that rounding does not widen the range.
        low, high, reach = prior.cluster_quantiles(
            probabilities, 1.1 * prior.TAIL, 1 - 1.1 * prior.TAIL, 0.99
        )
        asked = between(np.arange(1, len(probabilities) + 1), fewest, most)
        yours = f"It gives your {fewest:g} to {most:g} a probability of {probabilities[asked].sum():.0%}"
        if model.settings.alpha_shape >= prior.SHAPES[1]:
            yours += "; K varies even with α all but fixed"
        self._counts.draw(probabilities, low, high, reach)
        self._expected.say(
            "Among {}, this prior expects <b>{}</b>, with probability {}{}. {}",
            counted(len(model.data.ids), "item"),
            cluster_range(low, high),
            f"{probabilities[low - 1 : high].sum():.0%}",
            ", but its long tail lets the data find many more" if reach > 5 * high else "",
            f"{yours}." if 1 <= fewest <= most and (low, high) != (fewest, most) else "",
        )

    def _draw_clusters(self, model: Model, learnt: dict[str, float], plane: Plane, scale: np.ndarray) -> None:
        caption = f"{DRAWN} clusters from the prior, at 2 SD, over the data (grey)."
        if learnt:
            model = model.with_settings(model.settings.replace(**learnt))
            caption += f" Learnt so far: {in_words(learnt)}."
        centres, spreads, correlations = prior.draw_clusters(model, DRAWN, self._seed)
        beyond = self._draws.draw(plane, scale * centres, scale * spreads, correlations, model.limits)
        if plane.up is None:
            caption += " Their heights mean nothing."
        if beyond:
            caption += f" {beyond} of their centres {'is' if beyond == 1 else 'are'} out of view."
        self._card.explain(caption)
        self._width_row.visible = isinstance(model, GaussianModel)
        if isinstance(model, GaussianModel):
            # The width in force is only said. In the box it would overwrite what the user has typed.
            width = f"{float(f'{prior.cluster_width(model, plane.across):.2g}'):g}"
            self._typical.say(
                "A typical cluster has a standard deviation of <b>{}</b> along {}. "
                "β₀ and α₀ set the widths, and κ₀ how far apart the centres lie.",
                width,
                plane.across.name,
            )
        else:
            self._typical.say(
                "With read counts, <b>depth sets the width</b> of a cluster; the prior only places it."
            )

    def _draw_again(self, _: object) -> None:
        self._seed += 1

    async def _expect_clusters(self, _: object) -> None:
        await self._solve_and_apply(prior.expect_clusters, self._fewest, self._most)

    async def _expect_width(self, _: object) -> None:
        solve = partial(prior.expect_width, along=self._across.value, held=self._now().model.selection)
        await self._solve_and_apply(solve, self._width)

    async def _solve_and_apply(self, solve: Callable[..., dict[str, float]], *boxes: pmui.TextInput) -> None:
        session, now, numbers = self._session, self._now(), list(map(_number, boxes))
        if None in numbers:
            session.problem = f"Type a number under “{boxes[numbers.index(None)].label}”."
            return
        settings = now.asked.as_dict() | _medians(now)
        try:
            found = await self._solving.run(partial(solve, now.data, *numbers, **settings))
        except InputError as error:
            session.problem = with_labels(error)
        else:
            if found is not None and self._now().data is now.data:
                session.change(**found)


def _medians(snapshot: Snapshot) -> dict[str, float]:
    return {name: posterior.median for name, posterior in learnt_priors(snapshot).items()}


def _request(words: str, *fields: Any) -> pn.Row:
    lead = Sentence(sizing_mode=None)
    lead.say("{}", words)
    return pn.Row(lead.pane, *fields, margin=(2, 0, 4, 0), sizing_mode="stretch_width", styles=WRAPS)


def _number(typed: pmui.TextInput) -> float | None:
    try:
        return float(typed.value_input or "")
    except ValueError:
        return None
