"""The theme and the widgets that any part of the page may use."""
