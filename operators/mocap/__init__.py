"""Operators that import, stylize and retarget mocap."""
