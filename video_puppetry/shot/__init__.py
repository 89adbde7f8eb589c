"""Joining a character's clips into one shot, steering it, and reducing its keys."""
