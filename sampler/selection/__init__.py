"""What is decided from the data before sampling."""
