"""How numbers, names and tables are written, for every front end."""
