"""The film's scenes, takes, sounds and effects in a Blender scene."""
