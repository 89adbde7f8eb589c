"""The maths of animation curves: keys and their reduction, rotations, smoothing and NLA combining."""
