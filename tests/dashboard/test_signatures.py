import io

import pandas as pd
from click.testing import CliRunner

import sampler
from sampler.cli.labels import label_files, load_labels
from sampler.cli.main import main


def test_leukaemia_lineages_from_the_command_line(shared, tmp_path):
    folder = shared / "data" / "leukaemia-expression"
    files = "--genes", folder / "signatures.tsv", "--samples", folder / "samples.tsv"
    command = list(
        map(str, ["signatures", folder / "expression.tsv.gz", *files, "--control", "B", "-o", tmp_path])
    )
    done = CliRunner().invoke(main, command)
    assert done.exit_code == 0, done.output
    assert "taken as log2" in done.output
    assert "already holds results" in CliRunner().invoke(main, command).output

    data = sampler.read(tmp_path / "values.tsv", variances=tmp_path / "variances.tsv")
    assert (data.shape, data.ids[0]) == ((80, 2), "01010")
    written = label_files(load_labels(str(tmp_path / "labels.tsv"), data), sampler.fit(data, iterations=4000))
    shares, test = (
        pd.read_csv(io.StringIO(written[name]), sep="\t") for name in ("groups.tsv", "fisher.tsv")
    )
    assert shares["items"].sum() == 80
    assert shares.groupby("cluster")["items"].min().sum() <= 2
    assert test["p"].item() == test["floor"].item() <= 1e-4
