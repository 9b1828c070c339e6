"""The base classes of every model, and of the predictor that serves one conversation with it."""
