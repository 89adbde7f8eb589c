"""Sheets that differ only in the face, and footage of their being changed."""
