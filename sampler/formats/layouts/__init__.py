"""One declaration for each layout of input."""
