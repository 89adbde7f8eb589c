"""The video-puppetry command, which runs the workflows without a window."""
