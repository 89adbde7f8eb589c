"""A character's list of clips, the strip that is made of it, and baking or looping all that it plays."""
