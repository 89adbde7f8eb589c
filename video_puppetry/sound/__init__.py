"""Sound as arrays: how loud a voice is, its mouth cues, and changing its pace."""
