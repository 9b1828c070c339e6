"""Writes Rasa projects."""
