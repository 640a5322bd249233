"""The front ends: the page and the command line."""
