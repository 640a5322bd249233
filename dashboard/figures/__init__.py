"""Figures written once in HoloViews, which Bokeh renders for the page and Matplotlib for files."""
