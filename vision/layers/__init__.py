"""Reads layered artwork, and joins its layers into one character."""
