"""From a dialogue and a knowledge base to arrays, the same way in training and in serving."""
