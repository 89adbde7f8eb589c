"""The Find Mocap panel, and its previews in the viewport."""
