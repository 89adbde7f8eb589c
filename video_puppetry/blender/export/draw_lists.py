"""Reads the evaluated scene as draw lists, so that hand keys, fixes, parents and modifiers all count."""

import math
from collections.abc import Collection
from pathlib import Path

import bpy
import numpy as np

from ....common.arrays import Array, Size
from ....common.progress import Work
from ....vision.compositor import draw_list_file
from ....vision.compositor.draw_list import DrawLayer, DrawList, Paint, Surface
from ...export.formats import Output
from . import obstacles
from .materials import UnlitMaterial, read_material, world_color
from .obstacles import NotFlatError
from .pictures import PictureFiles
from .surfaces import can_change_shape, read_surfaces

_UNSEEN_TYPES = ("ARMATURE", "CAMERA", "EMPTY", "LATTICE", "LIGHT", "LIGHT_PROBE", "SPEAKER")
_MOST_SLOTS = 1 << 15  # Blender's limit for one object


def write_draw_lists(
    scene: bpy.types.Scene, output: Output, left_out: Collection[bpy.types.Object], folder: Path
) -> Work[str]:
    """Write a film's draw lists and pictures into a folder, and return "". If it cannot be drawn, say why."""
    frame_before = scene.frame_current, scene.frame_subframe
    try:
        reader = _SceneReader(scene, output, left_out, folder)
        with (folder / draw_list_file.FILE_NAME).open("wb") as file:
            writer = draw_list_file.DrawListWriter(file)
            for index, frame in enumerate(output.frames):
                yield index / len(output.frames)
                scene.frame_set(frame)
                writer.add(reader.read())
    except NotFlatError as error:
        return str(error)
    finally:
        scene.frame_set(frame_before[0], subframe=frame_before[1])
    return ""


class _FlatObject:
    """An object that is read anew in each frame only as far as it can change."""

    def __init__(self, obj: bpy.types.Object, obstacle: str, pictures: PictureFiles) -> None:
        self.obj = obj
        self.obstacle = obstacle
        self.makes_instances = obstacles.makes_instances(obj)
        self._pictures = pictures
        self._surfaces: dict[int, Surface] = {}
        self._materials: dict[int, UnlitMaterial] = {}
        self._text: str | None = None  # as last read, since a script may change it at each frame
        self._can_change = False

    def layers(self, evaluated: bpy.types.Object, matrix: Array) -> list[DrawLayer]:
        """Return its layers in the current frame, or raise NotFlatError."""
        if self.obstacle:
            raise NotFlatError(self.obstacle)
        if self.obj.hide_viewport:  # so Blender has not evaluated it
            raise NotFlatError(f'"{self.obj.name}" is disabled in viewports, but not in renders')
        text = self.obj.data.body if self.obj.type == "FONT" else ""
        if self._text != text or self._can_change:
            obstacles.check_object(self.obj)
            self._surfaces = read_surfaces(evaluated, self._surfaces)
            self._can_change = can_change_shape(self.obj)
            self._text = text
        key = self.obj.session_uid * _MOST_SLOTS
        return [
            DrawLayer(key + slot, surface, self._paint(slot, evaluated), matrix)
            for slot, surface in self._surfaces.items()
        ]

    def _paint(self, slot: int, evaluated: bpy.types.Object) -> Paint:
        if slot not in self._materials:
            slots = self.obj.material_slots
            try:
                self._materials[slot] = read_material(
                    self.obj, slots[slot].material if slot < len(slots) else None
                )
            except NotFlatError as error:
                self.obstacle = str(error)
                raise
        material = self._materials[slot]
        opacity = min(evaluated.color[3], 1) if material.opacity is None else material.opacity
        if material.image is None:
            return Paint(color=material.color or evaluated.color[:3], opacity=opacity, is_solid=opacity == 1)
        picture, is_opaque = self._pictures.file_of(material.image, material.uses_image_alpha)
        is_solid = is_opaque and opacity == 1 and material.extension != "CLIP"
        return Paint(picture, material.extension, opacity=opacity, is_solid=is_solid)


class _SceneReader:
    """Makes a draw list of a scene's current frame. It holds Blender's data."""

    def __init__(
        self, scene: bpy.types.Scene, output: Output, left_out: Collection[bpy.types.Object], folder: Path
    ) -> None:
        self._scene = scene
        self._size = output.size
        self._view_layer = next((layer for layer in scene.view_layers if layer.use), scene.view_layers[0])
        has_no_world = output.is_transparent or scene.render.film_transparent
        self._background = world_color(None if has_no_world else scene.world)
        pictures = PictureFiles(folder)
        self._objects = [
            _FlatObject(obj, obstacle, pictures)
            for obj, obstacle in dict(obstacles.rendered_objects(self._view_layer.layer_collection)).items()
            if obj not in left_out and (obj.type not in _UNSEEN_TYPES or obstacles.makes_instances(obj))
        ]

    def read(self) -> DrawList:
        """Return what the camera sees, or raise NotFlatError."""
        depsgraph = self._view_layer.depsgraph
        camera = self._scene.camera.evaluated_get(depsgraph)
        obstacles.check_camera(camera)
        to_pixels = _camera_matrix(self._scene, camera, depsgraph, self._size)
        near, far = clip = camera.data.clip_start, camera.data.clip_end
        layers: list[DrawLayer] = []
        undrawn = []  # the nearest depth of each object that cannot be drawn, and why
        for flat in self._objects:
            evaluated = flat.obj.evaluated_get(depsgraph)
            if evaluated.hide_render or not evaluated.visible_camera:
                continue
            if flat.makes_instances:
                raise NotFlatError(f'"{flat.obj.name}" makes instances')
            matrix = to_pixels @ np.array(evaluated.matrix_world)
            try:
                layers += flat.layers(evaluated, matrix)
            except NotFlatError as error:
                undrawn.append((_nearest_in_view(evaluated, matrix, self._size, near), error))
        layers = [layer for layer in layers if layer.paint.opacity > 0 and layer.depths[1] >= near]
        covers = (
            layer.depths[1]
            for layer in layers
            if layer.depths[0] >= near and layer.hides_all_behind(self._size)
        )
        horizon = min([far, *covers])
        for depth, obstacle in undrawn:
            if depth < horizon:
                raise obstacle
        if self._background is None and horizon == far:
            raise NotFlatError(f'the world "{self._scene.world.name}" shows, and is not one color')
        obstacles.check_settings(self._scene, self._view_layer)  # after the objects, which say more
        return DrawList(
            [layer for layer in layers if layer.depths[0] <= horizon], self._background or (0, 0, 0), clip
        )


def _camera_matrix(
    scene: bpy.types.Scene, camera: bpy.types.Object, depsgraph: bpy.types.Depsgraph, size: Size
) -> Array:
    """Return the (4, 4) matrix from the world to what a DrawLayer's matrix gives."""
    width, height = size
    aspect = {"scale_x": scene.render.pixel_aspect_x, "scale_y": scene.render.pixel_aspect_y}
    x, y, _, w = np.array(camera.calc_matrix_camera(depsgraph, x=width, y=height, **aspect))
    projection = np.array([(w + x) * width / 2, (w - y) * height / 2, (0, 0, -1, 0), w])
    view = np.array(camera.matrix_world.normalized().inverted_safe())
    view[3] = 0, 0, 0, 1
    # A quarter turn is not exact in single precision, and would tilt every card on the stage.
    view[np.abs(view) < 2e-7] = 0
    return projection @ view


def _nearest_in_view(evaluated: bpy.types.Object, matrix: Array, size: Size, near: float) -> float:
    """Return the least depth of an object's bounding box, or infinity if that is outside the picture."""
    x, y, depth, w = matrix @ np.c_[np.array(evaluated.bound_box), np.ones(8)].T
    sides = (x < 0, y < 0, x > size[0] * w, y > size[1] * w, depth < near)
    return math.inf if any(side.all() for side in sides) else float(depth.min())
