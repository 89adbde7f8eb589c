"""The worker process, which does the jobs that could stall or crash Blender. It never imports bpy."""
