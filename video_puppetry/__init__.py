"""The methods that turn measurements into animation. Only blender/ imports bpy."""
