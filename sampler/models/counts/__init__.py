"""Likelihoods for read counts."""
