"""Characters that are performed on the pose pads."""
