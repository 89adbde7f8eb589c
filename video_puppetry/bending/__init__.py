"""Posing a drawing that has a skeleton: by mocap, by IK and by itself."""
