"""Texture layers on a keyed rig."""
