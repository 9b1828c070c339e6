"""The default policy: a memory network that picks an action and points at what the action needs."""
