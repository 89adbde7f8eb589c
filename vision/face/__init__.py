"""Faces that talk: finding a drawn mouth and eyes, painting them out, and the mouths that replace them."""
