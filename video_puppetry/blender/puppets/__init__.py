"""Paper puppets as Blender objects, and the stage that they stand on."""
