"""Stylizing an action, and retargeting a clip to a character."""
