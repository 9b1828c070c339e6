"""Each family of architectures, from dialogues to a trained model and from a conversation to a decision."""
