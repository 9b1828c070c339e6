"""Fitting a network, and running it."""
