"""Clusters that another tool made: a table of labels, PyClone-VI's results, or Pairtree's JSON."""

import json
import re

import pandas as pd

from sampler.errors import InputError
from sampler.formats.layouts.labels import read_labels
from sampler.formats.text.choices import counted, listed
from sampler.formats.text.decoding import text_of
from sampler.formats.text.source import File, name_of
from sampler.models.backgrounds import FIRST_BACKGROUND

CLUSTER = ("clusterid", "cluster", "cloneid", "clone", "branch")


def read_clusters(file: File, ids: pd.Index) -> tuple[pd.Series, tuple[str, ...]]:
    """Each item's cluster as the file names it, or NaN, and notes on the names that only one side has.

    The series is categorical. Its categories are in order, by number if they are all numbers.
    """
    name, text = name_of(file), text_of(file)
    if re.match(r"\s*\{", text):
        clusters, notes = _from_json(name, text, ids)
    else:
        labels = read_labels(file, ids, only=CLUSTER)
        if labels.table.shape[1] > 1:
            raise InputError(f"{name} has the columns {listed(labels.table.columns)}. Name one 'cluster'.")
        clusters, notes = labels.table.iloc[:, 0], labels.notes
    names = pd.Index(clusters.dropna().unique())
    if len(names) > FIRST_BACKGROUND:
        raise InputError(f"{name} has {len(names):,} clusters. A tree is limited to {FIRST_BACKGROUND}.")
    numbers = pd.to_numeric(names, errors="coerce")
    order = names.argsort() if numbers.hasnans else numbers.argsort()
    return clusters.reindex(ids).astype(pd.CategoricalDtype(names[order])), notes


def _from_json(name: str, text: str, ids: pd.Index) -> tuple[pd.Series, tuple[str, ...]]:
    """Pairtree counts its clusters from 1."""
    try:
        pairs = [
            (str(item), str(k)) for k, items in enumerate(json.loads(text)["clusters"], 1) for item in items
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f'{name} is not Pairtree\'s JSON. Give one with a list named "clusters".') from error
    clusters = pd.DataFrame(pairs, columns=["id", "cluster"]).set_index("id")["cluster"]
    if clusters.index.has_duplicates:
        raise InputError(f"{name} lists {clusters.index[clusters.index.duplicated()][0]!r} twice. Keep one.")
    if not (known := clusters.index.isin(ids)).any():
        raise InputError(f"{name} has no cluster of these mutations. Give the JSON that was made with them.")
    spare = f"{name} lists {counted(int((~known).sum()), 'mutation')} that the data lack."
    return clusters[known], () if known.all() else (spare,)
