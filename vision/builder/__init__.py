"""Turns a picture of a drawing into a cutout."""
