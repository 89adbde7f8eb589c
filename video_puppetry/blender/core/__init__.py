"""What every workflow needs of Blender: keys, the NLA, images and the viewport."""
