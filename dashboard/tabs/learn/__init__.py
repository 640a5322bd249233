"""The Learn tab, and what its lessons add to the live page."""
