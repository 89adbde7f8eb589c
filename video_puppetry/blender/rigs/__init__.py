"""Armatures: making them, reading their motion and keying their controls."""
