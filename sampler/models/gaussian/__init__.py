"""Likelihoods for measurements with their own variances."""
