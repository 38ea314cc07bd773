"""Statistics over per-task counts (n, c). Nothing here knows a file, a database or a screen."""
