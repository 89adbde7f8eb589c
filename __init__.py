"""Video Puppetry: animate by performing.

The imports are inside the functions so that the command line can load this package without bpy.
"""

import gc


def register() -> None:
    # These imports make no garbage, but would set off a collection over all of Blender's objects.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        from . import operators, panels
        from .video_puppetry.blender import properties as blender_properties
    finally:
        if was_collecting:
            gc.enable()

    blender_properties.register()
    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels
    from .video_puppetry.blender import properties as blender_properties

    panels.unregister()
    operators.unregister()
    blender_properties.unregister()
