"""What recording with paper, a voice or the pads has in common."""
