"""New items among the clusters of a finished fit. docs/placing.md gives the method."""
