"""Makes the request parser's weights, from labelled messages about many tables."""
