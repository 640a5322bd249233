"""Choosing priors, and finding out what depends on them."""
