"""`dpscope signatures`."""

import shlex
from pathlib import Path

import click

from sampler.cli.options import check_output, output_options, reserve_output
from sampler.signatures.scale import SCALES


@click.command()
@click.argument("expression", type=click.Path())
@click.option(
    "--genes",
    required=True,
    multiple=True,
    type=click.Path(),
    metavar="FILE",
    help="A table of signature and gene, a GMT file, or a plain list. May be repeated.",
)
@click.option("--samples", required=True, type=click.Path(), metavar="FILE", help="Each sample's group.")
@click.option("--control", required=True, metavar="GROUP", help="The group that genes are scaled by.")
@click.option("--group-column", metavar="NAME", help="The column of groups, if several could be.")
@click.option("--transform/--no-transform", default=True, show_default=True, help="Stabilise the variance.")
@click.option(
    "--scale",
    type=click.Choice(SCALES),
    default="auto",
    show_default=True,
    help="Whether the values are logged. auto stops if that is not evident.",
)
@output_options
def signatures(
    expression: str,
    genes: tuple[str, ...],
    samples: str,
    control: str,
    group_column: str | None,
    transform: bool,
    scale: str,
    output: str,
    force: bool,
) -> None:
    """Summarise gene signatures as measurements to cluster.

    EXPRESSION has a row for each gene and a column for each sample.
    """
    from sampler.formats.expression import FILE_NAMES, read_experiment, read_signatures, texts
    from sampler.formats.write.folder import write_files
    from sampler.signatures.summary import summarise

    lists, study = read_signatures(genes), read_experiment(expression, samples)
    groups = study.groups(control, group_column)
    reserve_output()
    check_output(FILE_NAMES)
    summary = summarise(
        study.expression, lists, groups, control, transform=transform, scale=scale, notes=study.notes
    )
    write_files(output, texts(summary), force)
    click.echo("\n".join(summary.data.notes), err=True)
    values, variances, labels = (shlex.quote(str(Path(output, name))) for name in FILE_NAMES[:3])
    click.echo("Samples: {:,}. Signatures: {:,}. To cluster them:".format(*summary.data.shape))
    click.echo(f"dpscope fit {values} --variances {variances} --labels {labels} -o DIR")
