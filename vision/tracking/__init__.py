"""Finds the puppets of a cast in video frames and follows them."""
