"""Lip sync: finding the mouth cues of a voice with PocketSphinx."""
