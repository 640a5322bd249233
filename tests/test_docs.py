"""Every command and Python block of the manual runs, on the sample files, and every link leads somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from sampler.cli.main import main
from tests.benchmarks.__main__ import SECTIONS

ROOT = Path(__file__).parents[1]
PAGES = pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.stem
)
RUN_ELSEWHERE = ("python3.14 -m venv .venv && ", "panel serve dashboard --address 127.0.0.1")
"""By .ci/run, and by the browser tests."""


@PAGES
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "assets/samples", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("dashboard.app.server.serve", lambda *arguments: None)
    variables = {}
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8")):
        assert language in ("sh", "python", "text")
        if language == "python":
            exec(block, variables)
        for line in block.replace("\\\n", "").splitlines() if language == "sh" else []:
            program, *words = shlex.split(line, comments=True)
            if program == "dpscope":
                done = CliRunner().invoke(main, words, catch_exceptions=False)
                assert done.exit_code == 0, f"{line}\n{done.output}"
            elif words[:2] == ["-m", "tests.benchmarks"]:
                assert set(words[2:]) <= set(SECTIONS)
            else:
                assert line.startswith(RUN_ELSEWHERE)


@PAGES
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
