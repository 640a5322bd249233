"""Markov moves on the partition, each written once for all likelihoods."""
