"""Tracks a conversation: the user's request, the query's results and the row in focus."""
