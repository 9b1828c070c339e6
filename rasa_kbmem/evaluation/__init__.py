"""Scoring trained models on test stories."""
