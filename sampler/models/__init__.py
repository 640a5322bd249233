"""One module a likelihood."""
