"""Operators that make, join and perform paper puppets."""
