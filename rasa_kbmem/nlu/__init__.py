"""Turns a user's message into a Frame."""
