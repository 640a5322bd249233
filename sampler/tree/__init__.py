"""The posterior over clone trees, given the clusters. docs/tree.md describes the model."""
