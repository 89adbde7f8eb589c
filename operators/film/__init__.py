"""Operators that edit, bake and render the film."""
