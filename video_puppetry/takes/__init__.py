"""Recorded performances: takes, their journals on disk, and their export as a table."""
