"""Readers that turn a file or a database into tables."""
