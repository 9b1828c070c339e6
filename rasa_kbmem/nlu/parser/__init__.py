"""The request parser: a linker proposes what words could be, and a network decides what they are."""
