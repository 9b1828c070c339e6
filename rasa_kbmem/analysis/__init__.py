"""Builds the ontology from the training stories, and checks them against the knowledge base."""
