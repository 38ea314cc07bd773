"""What reference labels say about a grader, and the metrics corrected by them."""
