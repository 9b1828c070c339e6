"""Fitting, running and storing a network."""
