"""Finds what would go wrong in a project, before it is trained."""
