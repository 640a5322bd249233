"""The Tree tab."""
