"""From records to one patient's samples, with their copy number."""
