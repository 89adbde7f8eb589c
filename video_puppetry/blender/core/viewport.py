"""The 3D viewport: how it shows the stage, and where a live picture goes in it."""

from typing import NamedTuple

import bpy
from bpy_extras import view3d_utils
from mathutils import Euler, Vector
from mathutils.geometry import intersect_line_plane

from ....common.arrays import Point
from ...film.stage_space import STAGE_SIZE, STAGE_Y
from ...live.ui_state import ActivityView


class Box(NamedTuple):
    """In window pixels, from the bottom left."""

    x: float
    y: float
    width: float
    height: float

    def fractions(self, x: float, y: float) -> Point | None:
        """Where a window pixel is in the box, from its top left, if it is in it."""
        across = (x - self.x) / self.width
        up = (y - self.y) / self.height
        return (across, 1 - up) if 0 <= across <= 1 and 0 <= up <= 1 else None


def look_at_stage(screen: bpy.types.Screen | None) -> None:
    """Show the stage as the film will, in Solid view, which is quick on any graphics card."""
    for area in _viewport_areas(screen):
        space = area.spaces.active
        space.region_3d.view_perspective = "CAMERA"
        space.region_3d.view_camera_zoom = 10
        space.region_3d.view_camera_offset = (0.06, -0.05)
        space.shading.color_type = "TEXTURE"
        space.shading.light = "FLAT"
        space.shading.show_object_outline = space.overlay.show_relationship_lines = False


def reveal_puppets(screen: bpy.types.Screen | None) -> None:
    """Blender's first view would show them as grey rectangles, nearly edge on. Later views are the user's."""
    for space in (area.spaces.active for area in _viewport_areas(screen)):
        if space.shading.type == "SOLID" and space.shading.color_type != "TEXTURE":
            space.shading.color_type = "TEXTURE"
            space.shading.light = "FLAT"
            view = space.region_3d
            view.view_perspective = "ORTHO"
            view.view_rotation = (0.5**0.5, 0.5**0.5, 0, 0)
            view.view_location = (0.8, STAGE_Y, 0)
            view.view_distance = 1.1 * STAGE_SIZE


def look_at_figure(screen: bpy.types.Screen | None, feet: Vector) -> None:
    """From its left front, with room under it for the previews."""
    for space in (area.spaces.active for area in _viewport_areas(screen)):
        view = space.region_3d
        space.overlay.show_relationship_lines = False
        view.view_perspective = "PERSP"
        view.view_rotation = Euler((1.42, 0, 0.9)).to_quaternion()
        view.view_location = feet + Vector((0.2, 0.2, 0.7))
        view.view_distance = 5.5


def redraw_main() -> None:
    """Without the panels round it."""
    for window in bpy.context.window_manager.windows:
        for area in _viewport_areas(window.screen):
            next(region for region in area.regions if region.type == "WINDOW").tag_redraw()


def redraw() -> None:
    for window in bpy.context.window_manager.windows:
        for area in _viewport_areas(window.screen):
            area.tag_redraw()


def free_box(area: bpy.types.Area) -> Box:
    """The part of a viewport that no toolbar, sidebar or header covers."""
    taken = {region.type: region for region in area.regions}
    left = taken["TOOLS"].width
    right = taken["UI"].width
    top = taken["HEADER"].height + taken["TOOL_HEADER"].height
    return Box(area.x + left, area.y, max(area.width - left - right, 1), max(area.height - top, 1))


def map_height(area: bpy.types.Area, rows: int) -> float:
    return float(
        min(0.42 * free_box(area).height, 140 * rows * (bpy.context.preferences.system.ui_scale or 1))
    )


def inset_corner(area: bpy.types.Area, activity_view: ActivityView) -> Point:
    """Where the small picture and its text start, which is above any pad map."""
    free = free_box(area)
    unit = bpy.context.preferences.system.ui_scale or 1
    taken = map_height(area, activity_view.pads.pad_map.rows) + 4 * unit if activity_view.pads else 0
    return free.x + 12 * unit, free.y + 12 * unit + taken


def picture_box(area: bpy.types.Area, activity_view: ActivityView) -> Box | None:
    if activity_view.picture is None:
        return None
    free = free_box(area)
    unit = bpy.context.preferences.system.ui_scale or 1
    rows, columns = activity_view.picture.shape[:2]
    if activity_view.large:
        zoom = max(min((free.width - 24 * unit) / columns, (free.height - 130 * unit) / rows), 0.01)
        x = free.x + (free.width - zoom * columns) / 2
        y = free.y + (free.height - zoom * rows) / 2
        return Box(x, y, zoom * columns, zoom * rows)
    zoom = min(0.34 * free.width / columns, 0.24 * free.height / rows)
    return Box(*inset_corner(area, activity_view), zoom * columns, zoom * rows)


def stage_point(screen: bpy.types.Screen, x: float, y: float, anywhere: bool) -> complex | None:
    """Where a window pixel falls on the stage. Unless `anywhere`, it must be clear of the panels."""
    areas = _viewport_areas(screen)
    area = next(
        (one for one in areas if free_box(one).fractions(x, y)), areas[0] if anywhere and areas else None
    )
    if area is None:
        return None
    region = next(one for one in area.regions if one.type == "WINDOW")
    view = area.spaces.active.region_3d
    pixel = x - region.x, y - region.y
    origin = view3d_utils.region_2d_to_origin_3d(region, view, pixel)
    direction = view3d_utils.region_2d_to_vector_3d(region, view, pixel)
    hit = intersect_line_plane(origin, origin + direction, (0, STAGE_Y, 0), (0, 1, 0))
    return None if hit is None else complex(hit.x, hit.z)


def on_screen(region: bpy.types.Region, view: bpy.types.RegionView3D, point: complex) -> Point:
    """Return the region's pixel that shows a point of the stage. One behind the viewer is out of sight."""
    x, y = view3d_utils.location_3d_to_region_2d(
        region, view, (point.real, STAGE_Y, point.imag), default=(-region.width, -region.height)
    )
    return x, y


def _viewport_areas(screen: bpy.types.Screen | None) -> list[bpy.types.Area]:
    return [area for area in screen.areas if area.type == "VIEW_3D"] if screen else []
