"""Editing, posing and framing a drawing that has a skeleton, and what follows it."""
