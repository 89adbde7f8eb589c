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
        from .video_puppetry.blender import properties
        from .video_puppetry.blender.core import log_file
    finally:
        if was_collecting:
            gc.enable()

    log_file.start()
    properties.register()
    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels
    from .video_puppetry.blender import properties
    from .video_puppetry.blender.core import log_file

    panels.unregister()
    operators.unregister()
    properties.unregister()
    log_file.stop()
