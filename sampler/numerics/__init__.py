"""How code is compiled, vectors of eight numbers, and special functions on them."""
