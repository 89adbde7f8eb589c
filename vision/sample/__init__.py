"""The sample: artwork, a story, and a simulated camera that films it."""
