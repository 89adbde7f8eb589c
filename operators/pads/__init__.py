"""Operators that set up and perform the pose pads."""
