"""Writes a film in each format, through PyAV and OpenCV."""
