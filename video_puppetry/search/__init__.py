"""Finding mocap by pose."""
