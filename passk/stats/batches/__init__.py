"""A batch is one repeat of a whole suite. Batches may differ by more than their trials explain."""
