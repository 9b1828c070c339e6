"""Writes a new Rasa project, and checks an existing one."""
