"""The Groups tab, which sets known labels against the clusters."""
