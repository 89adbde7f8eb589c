"""Operators that pose the doll and search mocap libraries."""
