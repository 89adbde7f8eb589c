"""Takes to keyframe values."""
