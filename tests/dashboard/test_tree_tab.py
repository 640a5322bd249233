"""The Tree tab, followed as the frame loop follows it."""

import asyncio

import pytest
from bokeh.document import Document
from bokeh.models import Plot

from dashboard.app.session import Session, Source
from dashboard.plots.scene import Scene
from dashboard.plots.style import PALETTE
from dashboard.tabs.tree.following import UNSELECTED
from dashboard.tabs.tree.tab import TreeTab
from sampler import Settings
from tests.dashboard.test_controls import in_own_loop


class Visitor:
    async def open(self, example, **options):
        self.session = Session(Settings(iterations=200, chains=1))
        assert await self.session.load(lambda: Source.simulate(example, **options), paused=True)
        await self.step(20)
        self.scene, self.tab = Scene(self.session.run.snapshot().model), TreeTab(self.session)
        self.tab.shown, self.root = True, self.tab.__panel__().get_root(Document())
        return self

    async def step(self, iterations):
        self.session.run.step(iterations)
        await asyncio.to_thread(self.session.run.wait)

    async def until(self, condition):
        for _ in range(6000):
            self.tab.follow(self.session.run.snapshot(), self.scene)
            if condition():
                return
            await asyncio.sleep(0.02)
        pytest.fail(f"It never happened. The tab says: {self.said()}")

    def said(self):
        return self.tab._summary.object

    def dots(self, column):
        plot = self.root.select_one({"type": Plot, "name": "tree"})
        return list(plot.renderers[2].data_source.data[column])


def test_the_tab_follows_the_chains_from_burn_in_to_the_result():
    async def visit():
        visitor = await Visitor().open("tumour", items=400)
        await visitor.until(lambda: "burning in" in visitor.said())
        await visitor.step(1000)
        await visitor.until(lambda: "best tree" in visitor.said() and "burning in" not in visitor.said())
        view, result = visitor.tab._view, visitor.session.result(visitor.session.run.snapshot())
        assert view.subject.tree is result.tree
        assert visitor.dots("color") == [PALETTE[k] for k in visitor.scene.shades_of(result.estimate)]

        view._select(-view._drawing.rows.index(2))
        assert (visitor.session.selected == (result.labels == 2)).all()
        await visitor.until(lambda: UNSELECTED in visitor.dots("color"))
        assert [k for k, colour in enumerate(visitor.dots("color"), 1) if colour != UNSELECTED] == [2]

        view._name.value = "fish"
        await visitor.until(lambda: view._drawing.name == "fish")
        assert view._drawing.beside is None
        view._time_order.value = ["relapse", "diagnosis"]
        await visitor.until(lambda: view.subject.times == [[1], [0]])
        for name in ("fish", "trajectories", "pairs", "similarity"):
            view._name.value = name
            await visitor.until(lambda name=name: visitor.root.select_one({"name": f"tree-{name}"}))
        visitor.session.close()

    in_own_loop(visit())


def test_a_failed_tree_is_a_message(monkeypatch):
    def fail(*_):
        raise ValueError("<no tree>")

    async def visit():
        visitor = await Visitor().open("tumour", items=200)
        await visitor.until(lambda: "failed" in visitor.said())
        assert "&lt;no tree&gt;" in visitor.said() and not visitor.tab._body.visible
        assert len(visitor.session.result(visitor.session.run.snapshot()).clusters) > 1
        visitor.session.close()

    monkeypatch.setattr("sampler.result.infer_tree", fail)
    in_own_loop(visit())


def test_measurements_have_no_tree():
    async def visit():
        visitor = await Visitor().open("three-clusters")
        await visitor.until(lambda: "needs read counts" in visitor.said())
        assert not visitor.tab._body.visible
        visitor.session.close()

    in_own_loop(visit())
