"""The workflows without a window, and the capture process."""
