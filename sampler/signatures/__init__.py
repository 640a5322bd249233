"""From gene expression to measurements with their own variances."""
