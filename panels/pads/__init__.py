"""The Pose Pads panel, and its map in the viewport."""
