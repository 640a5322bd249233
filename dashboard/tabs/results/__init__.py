"""The Results tab, which shows the point estimate."""
