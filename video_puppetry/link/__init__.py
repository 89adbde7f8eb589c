"""Performing together over a network."""
