"""Static files, installed as the package `dpscope_assets`."""
