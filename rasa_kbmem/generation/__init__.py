"""HMNPolicy's models, which write a reply word by word."""
