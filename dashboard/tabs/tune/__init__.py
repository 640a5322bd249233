"""The Tune tab: what a prior means, and what depends on it."""
