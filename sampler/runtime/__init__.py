"""Chains in threads: starting, pausing, changing and looking at them."""
