"""Video Puppetry: animate by performing.

The imports are inside the functions so that the command line can load this package without bpy.
"""


def register() -> None:
    from . import operators, panels
    from .video_puppetry.scene import settings

    settings.register()
    operators.register()
    panels.register()


def unregister() -> None:
    from . import operators, panels
    from .video_puppetry.scene import settings

    panels.unregister()
    operators.unregister()
    settings.unregister()
