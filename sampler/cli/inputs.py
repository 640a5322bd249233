"""The options that say how to read the files."""

from typing import Any

import click

from sampler.cli.options import Command
from sampler.formats.text.choices import SEXES
from sampler.spelling import option_name

FILE = {"type": click.Path(), "metavar": "FILE"}
NAME = {"metavar": "NAME"}
NAMES = {"metavar": "NAME,...", "multiple": True}
OPTIONS: dict[str, tuple[dict[str, Any], str]] = {
    "depth": (FILE, "Total reads, where FILE is a matrix of variant reads."),
    "variances": (FILE, "Variances, where FILE is a matrix of values."),
    "std_errors": (FILE, "Standard errors, where FILE is a matrix of values."),
    "patient": (NAME, "The patient to cluster, where the files hold several."),
    "samples": (NAMES, "The samples or dimensions to cluster. By default, all but a matched normal."),
    "sex": (
        {"type": click.Choice(SEXES)},
        "Without it, X and Y are left out unless their copy number is given.",
    ),
    "purity": (
        {"metavar": "[SAMPLE=]P,...", "multiple": True},
        "The fraction of tumour cells: one for all samples, or one for each.",
    ),
    "segments": (
        {"metavar": "[SAMPLE=]FILE", "multiple": True},
        "Copy-number segments. Repeat for each file.",
    ),
    "keep_filtered": ({"is_flag": True}, "Keep variants that the caller failed, or called germline."),
    "drivers": (FILE, "The genes or mutations to label in plots, one a line."),
    "sheet": (NAME, "The sheet to read, where a workbook has several."),
    "id_column": (NAMES, "The columns that name an item."),
    "sample_column": (NAME, "The column that names the sample or dimension in a long table."),
    "value_column": (NAMES, "The columns of values."),
    "variance_column": (NAMES, "The columns of their variances."),
    "se_column": (NAMES, "The columns of their standard errors."),
}


def input_options(command: Command) -> Command:
    for name, (kind, text) in reversed(OPTIONS.items()):
        command = click.option(option_name(name), help=text, **kind)(command)
    return command


def take_input_options(options: dict[str, Any]) -> dict[str, Any]:
    """Remove the options of `input_options`, and return those given as keywords of `sampler.read`."""
    taken = {name: options.pop(name) for name in OPTIONS}
    return {name: value for name, value in taken.items() if value}
