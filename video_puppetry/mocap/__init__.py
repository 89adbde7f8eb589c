"""Motion capture: clips, their file formats, and finding the human in a skeleton."""
