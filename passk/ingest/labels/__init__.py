"""Reference labels: what a trusted reader says of some trials, beside their grades."""
