"""`dpscope tree`."""

import json
from functools import partial
from typing import Any

import click

from sampler.cli.inputs import input_options, take_input_options
from sampler.cli.options import check_output, output_options, reserve_output, settings_options
from sampler.errors import InputError
from sampler.settings import Settings

SETTINGS = ("copy_number", "purity_check", "multiplicity", "allele_loss", "uncalled", "seed")


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(), metavar="FILE...")
@click.option(
    "--clusters",
    required=True,
    type=click.Path(),
    metavar="FILE",
    help="A table of each mutation's cluster, PyClone-VI's results, or Pairtree's JSON.",
)
@input_options
@output_options
@partial(settings_options, names=SETTINGS)
def tree(files: tuple[str, ...], clusters: str, output: str, force: bool, **options: Any) -> None:
    """Infer the clone tree from read counts and from clusters that were made elsewhere."""
    import numpy as np

    from sampler.data import Counts
    from sampler.formats import reading, results
    from sampler.formats.layouts.clusters import read_clusters
    from sampler.formats.write import folder, trees
    from sampler.formats.write.tsv import to_tsv
    from sampler.models.backgrounds import FIRST_BACKGROUND
    from sampler.selection import select_for_given_clusters
    from sampler.tree.tree import infer_tree

    choices = take_input_options(options)
    settings = Settings().replace(**options)
    data = reading.read(*files, **choices)
    if not isinstance(data, Counts):
        raise InputError("A clone tree needs read counts, and these files hold measurements.")
    given, notes = read_clusters(clusters, data.roster.index)
    used = given.loc[data.ids].cat.remove_unused_categories()
    if used.isna().all():
        raise InputError(f"Every mutation of {clusters} was left out of the data. Check the options.")
    reserve_output()
    earlier = results.earlier(output)
    check_output([*trees.FILE_NAMES, "assignments.tsv", results.SUMMARY, *earlier])
    click.echo("\n".join([*reading.describe(data), *notes]), err=True)

    model = select_for_given_clusters(data, settings)
    found = infer_tree(model, np.where(used.isna(), FIRST_BACKGROUND, used.cat.codes.astype(int)))
    numbers = (used.cat.codes.astype("Int64") + 1).mask(used.isna())
    assignments = numbers.reindex(given.index).rename_axis("id").to_frame("cluster")
    assignments["given_cluster"] = given
    assignments["note"] = data.roster.mask(
        (data.roster == "") & given.isna(), "in none of the given clusters"
    )
    summary = {"likelihood": model.description(), "tree": found.summary()}
    contents = trees.texts(found) | {
        "assignments.tsv": to_tsv(assignments.reset_index()),
        results.SUMMARY: json.dumps(summary, indent=2, ensure_ascii=False) + "\n",
    }
    folder.write_files(output, contents, force=True, stale=earlier)
    click.echo(f"Likelihood: {model.description()['name']}. {model.description()['reason']}")
    click.echo(f"Tree: {found.verdict}. {found.advice}\nResults are in {output}")
