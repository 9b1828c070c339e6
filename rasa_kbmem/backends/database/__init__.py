"""Asks a SQL database each query, and holds in memory only what finding values in messages needs."""
