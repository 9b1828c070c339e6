"""Reads files and databases, and runs queries on them."""
