"""The memories of the architectures that read a conversation as words."""
