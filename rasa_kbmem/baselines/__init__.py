"""memN2N and KB-memN2N as published, for comparison."""
