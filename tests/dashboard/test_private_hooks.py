"""Each test fails if an upgrade removes a private hook, or changes what it does."""

import logging
import runpy
import warnings
from importlib import import_module
from pathlib import Path

import panel as pn
import pytest
from bokeh.document import Document

import dashboard
from dashboard.components import private_hooks
from dashboard.components.widgets import StatusLine


def test_a_late_report_of_an_option_that_has_gone_is_ignored():
    menu = private_hooks.changing_menu(options={"first": 1, "second": 2})
    menu._process_events({"value": "gone"})
    assert menu.value == 1
    menu._process_events({"value": "second"})
    assert menu.value == 2


def test_typing_reaches_the_server_without_the_usual_delay(monkeypatch):
    box, at_once, delayed = private_hooks.prompt_text_input(), [], []
    monkeypatch.setattr(type(pn.state), "execute", lambda _, callback, schedule: at_once.append(callback))
    monkeypatch.setattr(Document, "session_context", True)
    monkeypatch.setattr(Document, "add_timeout_callback", lambda _, callback, wait: delayed.append(callback))
    box._server_change(Document(), "", None, "value_input", "", "3")
    assert (len(at_once), len(delayed)) == (1, 0)


def test_the_report_of_a_painted_frame_does_not_make_the_page_busy():
    status, busy = StatusLine(), []
    status.param.watch(lambda _: busy.append(pn.state.busy), ["painted", "width"])
    status._process_events({"painted": 1})
    status._process_events({"width": 10})
    assert busy == [False, True]


@pytest.mark.parametrize("hooked", [True, False])
def test_a_page_that_was_never_written_as_html_has_local_stylesheets(hooked):
    document = Document()
    if hooked:
        private_hooks.keep_stylesheets_local(document)
    urls = [getattr(sheet, "url", "") for sheet in pn.Column().get_root(document).stylesheets]
    assert any(url.startswith("https:") for url in urls) != hooked


def test_importing_the_dashboard_installs_no_filter():
    def log_filters():
        loggers = [logging.root, *logging.root.manager.loggerDict.values()]
        owners = [*loggers, *(handler for each in loggers for handler in getattr(each, "handlers", ()))]
        return [each for owner in owners for each in getattr(owner, "filters", ())]

    root = Path(dashboard.__file__).parent
    files = [file for file in root.rglob("*.py") if file != root / "main.py"]
    # Other libraries add filters of their own, so they are imported first and only our files are run again.
    for file in files:
        import_module(".".join(file.relative_to(root.parent).with_suffix("").parts))
    before = log_filters()
    with warnings.catch_warnings():
        warnings.resetwarnings()
        for file in files:
            runpy.run_path(str(file))
            assert (warnings.filters, log_filters()) == ([], before), file
