"""The controls beside the tabs: data, sampler and settings."""
