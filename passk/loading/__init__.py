"""From files, folders or a frame to runs of per-task tallies, with an account of every file."""

from passk.loading.dataset import Dataset
from passk.loading.load import read_frame, read_paths

__all__ = ["Dataset", "read_frame", "read_paths"]
