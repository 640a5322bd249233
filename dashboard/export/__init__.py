"""What leaves the page: downloads, the report and scripts that repeat a run."""
