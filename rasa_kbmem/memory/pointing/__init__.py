"""The memory of the default policy, which chooses an action and points at its values."""
