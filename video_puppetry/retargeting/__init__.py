"""Giving one human's motion to a character of any build: its limbs, fingers, twist bones and soles."""
