"""One module a plot: arrays in, figure out."""
