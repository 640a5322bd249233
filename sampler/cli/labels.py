"""`--labels`: the clusters against groups that are already known."""

from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from sampler.data import Data
    from sampler.formats.layouts.labels import Labels
    from sampler.result import Result

labels_option = click.option(
    "--labels",
    type=click.Path(),
    metavar="FILE",
    help="Known labels for the items, to test against the clusters.",
)


def load_labels(file: str | None, data: Data) -> Labels | None:
    """Call this before sampling, so that a bad file wastes no run."""
    from sampler.formats.layouts.labels import read_labels

    if file is None:
        return None
    labels = read_labels(file, data.roster.index)
    for note in labels.notes:
        click.echo(note, err=True)
    return labels


def label_files(labels: Labels | None, result: Result) -> dict[str, str]:
    """Print each test, and return the files to write."""
    from sampler.formats.write.associations import texts

    if labels is None:
        return {}
    associations = labels.against(result)
    for name, association in associations.items():
        click.echo(f"Clusters against {name}. {association}")
    return texts(associations)
