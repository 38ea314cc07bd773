"""Studies of how right the statistics are. Run them with `python -m benchmarks.accuracy`."""
