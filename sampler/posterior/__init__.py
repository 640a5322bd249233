"""Summaries of draws."""
