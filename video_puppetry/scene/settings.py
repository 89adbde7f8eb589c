"""What the add-on stores on scenes and objects."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ...vision.records import PuppetryError, Source, SourceKind, View
from . import stage

PUPPET_FORMAT = 1
# Remaking a cutout needs OpenCV, so the operators supply the function.
cutout_listeners: list[Callable[[bpy.types.Object], None]] = []
_PATH = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5) else set()


def _cutout_changed(puppet: Any, _context: bpy.types.Context) -> None:
    for listener in cutout_listeners:
        listener(puppet.id_data)


def _backdrop_changed(settings: Any, _context: bpy.types.Context) -> None:
    stage.update_backdrop(settings.id_data)


def _select_active(settings: Any, context: bpy.types.Context) -> None:
    if settings.cast and settings.active_puppet < len(settings.cast.objects):
        chosen = settings.cast.objects[settings.active_puppet]
        if context.mode == "OBJECT" and chosen.name in context.view_layer.objects:
            for other in context.selected_objects:
                other.select_set(False)
            chosen.select_set(True)
            context.view_layer.objects.active = chosen


def _image(name: str, description: str) -> Any:
    return PointerProperty(type=bpy.types.Image, name=name, description=description)


class VideoPuppetryPuppet(bpy.types.PropertyGroup):
    id: StringProperty(name="ID", description="What takes know this puppet by. Empty on other objects")
    format: IntProperty(name="Format", description="Version of the stored puppet")
    armed: BoolProperty(
        name="Armed", description="Look for this puppet and record it", default=True, options=set()
    )
    photo: _image("Photo", "The picture that the tracker looks for")
    paper: _image("Paper Matte", "White on the piece of paper")
    matte: _image("Matte", "White on the character")
    repairs: _image("Repairs", "White where the matte was clicked or painted")
    art: _image("Art", "The picture that the audience sees")
    canvas: _image("Canvas", "The picture on which the matte is being painted")
    has_display_art: BoolProperty(name="Has Display Art", description="The art is not made from the photo")
    pivot: FloatVectorProperty(name="Pivot", description="The photo's pixel at the object's origin", size=2)
    pixel_size: FloatProperty(name="Pixel Size", description="Size of a pixel of the photo at scale 1")
    signature: StringProperty(name="Signature", description="A tiny picture, to find lookalikes")
    warning: StringProperty(name="Warning", description="Why this puppet may not track well")
    shape: EnumProperty(
        name="Cut Along",
        description="What the matte follows",
        items=(
            ("DRAWING", "Drawing", "Cut away the blank paper round the drawing"),
            ("PAPER", "Paper", "Keep the whole piece of paper, or the picture's own transparency"),
        ),
        options=set(),
        update=_cutout_changed,
    )
    threshold: FloatProperty(
        name="Threshold",
        description="Lower it if faint lines are lost. Raise it if smudges and shadows are kept",
        default=0.5,
        min=0,
        max=1,
        subtype="FACTOR",
        options=set(),
        update=_cutout_changed,
    )
    white_balance: BoolProperty(
        name="White Balance",
        description="Even out the light and make the paper white",
        default=True,
        options=set(),
        update=_cutout_changed,
    )


class VideoPuppetryTake(bpy.types.PropertyGroup):
    id: StringProperty(name="ID", description="What this take's actions and journal know it by")
    samples: StringProperty(name="Samples", description="The packed poses")
    seconds: FloatProperty(name="Length", description="Length of the take in seconds")
    has_footage: BoolProperty(name="Has Footage", description="Its pictures were kept, so it can be refined")
    start: IntProperty(name="Start", description="The frame on which the take begins")


class VideoPuppetrySettings(bpy.types.PropertyGroup):
    cast: PointerProperty(type=bpy.types.Collection, name="Cast", description="The collection of puppets")
    active_puppet: IntProperty(name="Puppet", description="The puppet to edit", min=0, update=_select_active)
    takes: CollectionProperty(type=VideoPuppetryTake, name="Takes", description="Recorded performances")
    active_take: IntProperty(name="Take", description="The chosen take", min=0)
    source: EnumProperty(
        name="Source",
        description="Where the pictures of the table come from",
        items=(
            ("CAMERA", "Camera", "A webcam that looks down at the table"),
            ("VIDEO", "Video", "A video file"),
            ("SEQUENCE", "Images", "A numbered sequence of pictures"),
        ),
        options=set(),
    )
    camera: StringProperty(
        name="Camera",
        description="The camera to use. Leave it empty for the first one",
    )
    resolution: EnumProperty(
        name="Size",
        description="The picture size to ask of the camera",
        items=(
            ("640x480", "640 x 480", "For slow computers"),
            ("1280x720", "1280 x 720", "Suits most tables"),
            ("1920x1080", "1920 x 1080", "For small puppets, and for sharper photos of them"),
        ),
        default="1280x720",
        options=set(),
    )
    video: StringProperty(
        name="Video", description="The video file to track", subtype="FILE_PATH", options=_PATH
    )
    sequence: StringProperty(
        name="Images",
        description="Any picture of the sequence, or its folder",
        subtype="FILE_PATH",
        options=_PATH,
    )
    sequence_rate: FloatProperty(
        name="Frame Rate",
        description="Pictures a second in the sequence",
        default=24,
        min=0.1,
        max=1000,
        options=set(),
    )
    rotate: EnumProperty(
        name="Rotate",
        description="Turn the picture until the table is upright",
        items=(
            ("0", "None", "Leave the picture as it is"),
            ("1", "90° Right", "A quarter turn clockwise"),
            ("2", "180°", "For a camera that faces you across the table"),
            ("3", "90° Left", "A quarter turn anticlockwise"),
        ),
        options=set(),
    )
    mirror: BoolProperty(
        name="Mirror",
        description="Flip the picture, for a camera that shows writing backwards",
        options=set(),
    )
    use_corners: BoolProperty(
        name="Use Corners", description="Straighten the marked area and use it as the stage", options=set()
    )
    corners: FloatVectorProperty(
        name="Corners",
        description="The table's corners, as fractions of the picture from its top left",
        size=8,
        default=(0, 0, 1, 0, 1, 1, 0, 1),
    )
    table_aspect: FloatProperty(
        name="Width / Height",
        description="The marked area's true proportions. At 0 they are worked out from the corners",
        min=0,
        max=5,
        options=set(),
    )
    table: _image("Empty Table", "A photo of the table without puppets, which helps on pale tables")
    countdown: IntProperty(
        name="Countdown",
        description="Seconds before recording begins",
        default=3,
        min=0,
        max=30,
        options=set(),
    )
    keep_footage: BoolProperty(
        name="Keep Footage",
        description="Keep each take's pictures on this computer (about 200 MB a minute) for Refine Take",
        options=set(),
    )
    backdrop_color: FloatVectorProperty(
        name="Color",
        description="The backdrop's color when it has no picture",
        subtype="COLOR",
        default=(0.62, 0.78, 0.9),
        min=0,
        max=1,
        options=set(),
        update=_backdrop_changed,
    )
    backdrop_image: PointerProperty(
        type=bpy.types.Image,
        name="Picture",
        description="A picture to fill the backdrop",
        update=_backdrop_changed,
    )
    has_stage: BoolProperty(name="Has Stage", description="The stage has been set up")
    fitted_end: IntProperty(name="Fitted End", description="The end frame that a take last set", default=250)


def source_of(scene: bpy.types.Scene, straightened: bool = True) -> Source:
    settings = scene.video_puppetry
    kind = SourceKind(settings.source)
    name = settings.camera
    if kind != SourceKind.CAMERA:
        path = settings.video if kind == SourceKind.VIDEO else settings.sequence
        if not path:
            raise PuppetryError("Choose a file under Source first")
        name = bpy.path.abspath(path)
    view = View(int(settings.rotate), settings.mirror)
    if straightened and settings.use_corners:
        numbers = settings.corners[:]
        corners = zip(numbers[::2], numbers[1::2], strict=True)
        view = View(view.quarter_turns, view.mirror, tuple(corners), settings.table_aspect)
    width, height = map(int, settings.resolution.split("x"))
    return Source(kind, name, settings.sequence_rate, (width, height), view)


_CLASSES = (VideoPuppetryPuppet, VideoPuppetryTake, VideoPuppetrySettings)


def register() -> None:
    for cls in _CLASSES:
        bpy.utils.register_class(cls)
    bpy.types.Object.video_puppetry = PointerProperty(type=VideoPuppetryPuppet)
    bpy.types.Scene.video_puppetry = PointerProperty(type=VideoPuppetrySettings)


def unregister() -> None:
    del bpy.types.Scene.video_puppetry
    del bpy.types.Object.video_puppetry
    for cls in reversed(_CLASSES):
        bpy.utils.unregister_class(cls)
