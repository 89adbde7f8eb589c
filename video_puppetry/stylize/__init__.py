"""Cartoon timing for captured motion: slow in and slow out, anticipation and follow-through."""
