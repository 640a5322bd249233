"""The Live tab, which shows the chains as they run."""
