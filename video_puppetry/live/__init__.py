"""The link to the capture process, and what the panels may know of it."""
