"""Heterogeneous Memory Networks, and the published models that they are compared with."""
