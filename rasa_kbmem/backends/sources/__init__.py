"""A reader for each kind of file, and one for SQL databases."""
