"""Drawings that bend: their art, and measures of their motion."""
