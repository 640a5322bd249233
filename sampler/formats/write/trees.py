"""A clone tree as files."""

from sampler.formats.write.tsv import to_tsv
from sampler.tree.tree import Tree

FILE_NAMES = ("tree.tsv", "ancestry.tsv", "proportions.tsv", "tree.nwk")


def texts(tree: Tree) -> dict[str, str]:
    """Shares keep six places, so that a clone's fraction is still the sum of its parts for other tools."""
    tables = tree.edges.round(3), tree.ancestry.round(3).reset_index(), tree.proportions.round(6)
    return dict(zip(FILE_NAMES, [*map(to_tsv, tables), tree.newick + "\n"], strict=True))
