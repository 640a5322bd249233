"""A result in a few sentences, which the terminal, the page and the report share."""

from typing import TYPE_CHECKING, Any

from sampler.formats.text.choices import counted, listed
from sampler.models.model import Quantity

if TYPE_CHECKING:
    from sampler.result import Result
    from sampler.tree.tree import Tree

MOST_LISTED = 8
UNITS = {
    Quantity.CELL_FRACTION: "Positions are cell fractions: the share of a sample's tumour cells.",
    Quantity.VAF: "Positions are VAFs: the share of a sample's reads, not of its cells.",
    Quantity.VALUE: "Positions are in the units of the input.",
}


def findings(result: Result) -> dict[str, str]:
    """Sentences by their headings. The verdict is about the chains alone, and the fit about the model."""
    summary = result.summary()
    found = {
        "Units": UNITS[result.snapshot.model.quantity],
        "Purity": _listed([_purity(sample, **both) for sample, both in summary["purity"].items()]),
        "Trunk": _trunk(summary),
        "Tree": "{verdict}. {advice}".format(**result.tree_summary) if result.tree_summary else "",
        "Drivers": _listed([f"{place}: {names}" for place, names in _driver_places(result).items()]),
        "In no clone": _listed([f"{each['name']} {each['size']:,}" for each in summary["backgrounds"]]),
        "Suspect": _listed([f"cluster {each['cluster']}: {each['reason']}" for each in summary["suspect"]]),
        "Verdict": "{verdict}. {advice}".format(**summary["diagnostics"]),
        "Model fit": _fit(summary),
    }
    return {heading: sentence for heading, sentence in found.items() if sentence}


def best_tree(result: Result) -> Tree | None:
    """None if the model has no tree, or if it failed, which the findings report."""
    summary = result.tree_summary
    return result.tree if summary and summary["verdict"] != "failed" else None


def drivers_by_cluster(result: Result) -> dict[int, list[str]]:
    """The drivers' labels by cluster number. Those in a background come last, under 0."""
    drivers = result.data.drivers
    clusters = result.labels[result.data.ids.get_indexer(drivers.index)]
    numbers = sorted(set(clusters.tolist()), key=lambda number: (number == 0, number))
    return {number: drivers[clusters == number].tolist() for number in numbers}


def _driver_places(result: Result) -> dict[str, str]:
    return {
        f"cluster {number}" if number else "no clone": listed(names)
        for number, names in drivers_by_cluster(result).items()
    }


def _purity(sample: str, given: float | None, used: float | None) -> str:
    first, second = ("none" if purity is None else f"{purity:.3g}" for purity in (given, used))
    return f"{sample} given {first}, used {second}"


def _trunk(summary: dict[str, Any]) -> str:
    if "trunk" not in summary:
        return ""
    if summary["trunk"] is None:
        return "none, so clones are only called present or absent."
    return f"cluster {summary['trunk']}."


def _fit(summary: dict[str, Any]) -> str:
    items, clusters = summary["poor_fits"], summary["wide_clusters"]
    if not (items or clusters):
        return f"{summary['fit']}. No item is far from its cluster, and no cluster is too wide."
    flagged = f"{counted(items, 'item')} as fitting badly, and {counted(clusters, 'cluster')} as too wide"
    return f"{summary['fit']}. The notes flag {flagged}."


def _listed(parts: list[str]) -> str:
    more = f"; and {len(parts) - MOST_LISTED:,} more" if len(parts) > MOST_LISTED else ""
    return "; ".join(parts[:MOST_LISTED]) + more + "." if parts else ""
