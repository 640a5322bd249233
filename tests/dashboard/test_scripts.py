import shlex
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

import sampler
from dashboard.app.session import Source
from dashboard.components.theme import ASSETS
from dashboard.export import scripts
from dashboard.sidebar.upload import UploadAttempt
from sampler.cli.main import main
from sampler.formats import results
from sampler.formats.text.choices import Choices
from sampler.formats.text.source import Upload


def uploaded():
    names = {"alt.csv": "-it's $(mine).csv", "depth.csv": "second file.csv"}
    files = [
        Upload(new, shutil.copy(ASSETS / "samples" / old, new) and (ASSETS / "samples" / old).read_bytes())
        for old, new in names.items()
    ]
    return UploadAttempt(files, Choices(depth=files[1], samples=["relapse"], purity="0.9")).read()


@pytest.mark.parametrize(
    "make",
    [
        uploaded,
        lambda: Source.simulate("three-clusters", noise=7.5),
        lambda: Source(sampler.Counts([1, 2, 30], [40, 40, 40]), "Not in any file"),
    ],
)
def test_the_command_and_the_script_give_the_pages_result(tmp_path, monkeypatch, make):
    monkeypatch.chdir(tmp_path)
    source = make()
    run = sampler.start(source.data, iterations=60, seed=8, alpha_rate=0.25, split_merge=False)
    result, asked = run.result(), run.snapshot().asked
    run.save("run.dpscope")

    variables = {}
    exec(scripts.python(source, asked), variables)
    pd.testing.assert_frame_equal(variables["result"].trace, result.trace)
    done = CliRunner().invoke(main, shlex.split(scripts.command(source, asked))[1:])
    assert done.exit_code == 0, done.output
    assert (tmp_path / "results" / "trace.tsv").read_text() == results.files(result)["trace.tsv"]
