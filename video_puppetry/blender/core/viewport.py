"""The 3D viewport: how it shows the stage, and where a live picture goes in it."""

from typing import NamedTuple

import bpy
from bpy_extras import view3d_utils
from mathutils import Euler, Vector
from mathutils.geometry import intersect_line_plane

from ....common.arrays import Point
from ...film.stage_space import STAGE_SIZE, STAGE_Y
from ...live.ui_state import ActivityView

# Lengths are in pixels at a UI scale of 1.
_MARGIN = 12
_REACH = 10  # that counts as the same place
_MAP_GAP = 4  # between the pad map and the small picture
_MAP_ROW_HEIGHT = 140
_LARGEST_MAP = 0.42  # of the free height
_TEXT_ROOM = 130  # above and below the large picture, together
_INSET_WIDTH = 0.34  # of the free width, at most
_INSET_HEIGHT = 0.24  # of the free height, at most


class Box(NamedTuple):
    """A rectangle in window pixels, measured from the bottom left."""

    x: float
    y: float
    width: float
    height: float

    def fractions(self, x: float, y: float) -> Point | None:
        """Return where a window pixel is in the box, from 0 to 1 from its top left, or None if outside."""
        across, down = self.unbounded_fractions(x, y)
        return (across, down) if 0 <= across <= 1 and 0 <= down <= 1 else None

    def unbounded_fractions(self, x: float, y: float) -> Point:
        """Return the same for any window pixel, below 0 or over 1 outside the box."""
        return (x - self.x) / self.width, 1 - (y - self.y) / self.height


def look_at_stage(screen: bpy.types.Screen | None) -> None:
    """Show the stage as the film will, in Solid view, which is quick on any graphics card."""
    for area in _viewport_areas(screen):
        space = area.spaces.active
        space.region_3d.view_perspective = "CAMERA"
        space.region_3d.view_camera_zoom = 10
        space.region_3d.view_camera_offset = (0.06, -0.05)
        space.shading.color_type = "TEXTURE"
        space.shading.light = "FLAT"
        space.shading.show_object_outline = False
        space.overlay.show_relationship_lines = False


def reveal_puppets(screen: bpy.types.Screen | None) -> None:
    """Face the stage and show textures, in each Solid viewport that does not show textures yet.

    Blender's first view would show puppets as grey rectangles, nearly edge on. Later views are the user's.
    """
    for area in _viewport_areas(screen):
        space = area.spaces.active
        if space.shading.type == "SOLID" and space.shading.color_type != "TEXTURE":
            space.shading.color_type = "TEXTURE"
            space.shading.light = "FLAT"
            view = space.region_3d
            view.view_perspective = "ORTHO"
            view.view_rotation = (0.5**0.5, 0.5**0.5, 0, 0)  # the front view
            view.view_location = (0.8, STAGE_Y, 0)
            view.view_distance = 1.1 * STAGE_SIZE


def look_at_figure(screen: bpy.types.Screen | None, feet: Vector) -> None:
    """Show a standing figure from its left front, with room under it for the previews."""
    for area in _viewport_areas(screen):
        space = area.spaces.active
        view = space.region_3d
        space.overlay.show_relationship_lines = False
        view.view_perspective = "PERSP"
        view.view_rotation = Euler((1.42, 0, 0.9)).to_quaternion()
        view.view_location = feet + Vector((0.2, 0.2, 0.7))
        view.view_distance = 5.5


def redraw_main() -> None:
    """Redraw the main region of every 3D viewport, without the panels round it."""
    for window in bpy.context.window_manager.windows:
        for area in _viewport_areas(window.screen):
            _main_region(area).tag_redraw()


def redraw() -> None:
    """Redraw every 3D viewport, with its panels."""
    for window in bpy.context.window_manager.windows:
        for area in _viewport_areas(window.screen):
            area.tag_redraw()


def free_box(area: bpy.types.Area) -> Box:
    """Return the part of a viewport that no toolbar, sidebar or header covers."""
    regions = {region.type: region for region in area.regions}
    left = regions["TOOLS"].width
    right = regions["UI"].width
    top = regions["HEADER"].height + regions["TOOL_HEADER"].height
    width = max(area.width - left - right, 1)
    height = max(area.height - top, 1)
    return Box(area.x + left, area.y, width, height)


def map_height(area: bpy.types.Area, rows: int) -> float:
    """Return the height in pixels at which a pad map with that many rows is drawn."""
    return float(min(_LARGEST_MAP * free_box(area).height, _MAP_ROW_HEIGHT * rows * _ui_scale()))


def inset_corner(area: bpy.types.Area, activity_view: ActivityView) -> Point:
    """Return the window pixel at the bottom left of the small picture and its text, above any pad map."""
    free = free_box(area)
    ui_scale = _ui_scale()
    map_room = 0.0
    if activity_view.pads:
        map_room = map_height(area, activity_view.pads.pad_map.rows) + _MAP_GAP * ui_scale
    margin = _MARGIN * ui_scale
    return free.x + margin, free.y + margin + map_room


def picture_box(area: bpy.types.Area, activity_view: ActivityView) -> Box | None:
    """Return where an activity's picture goes, large and centred or small in a corner, if it has one."""
    if activity_view.picture is None:
        return None
    free = free_box(area)
    rows, columns = activity_view.picture.shape[:2]
    if activity_view.large:
        largest_width = free.width - 2 * _MARGIN * _ui_scale()
        largest_height = free.height - _TEXT_ROOM * _ui_scale()
        zoom = max(min(largest_width / columns, largest_height / rows), 0.01)
        x = free.x + (free.width - zoom * columns) / 2
        y = free.y + (free.height - zoom * rows) / 2
        return Box(x, y, zoom * columns, zoom * rows)
    zoom = min(_INSET_WIDTH * free.width / columns, _INSET_HEIGHT * free.height / rows)
    return Box(*inset_corner(area, activity_view), zoom * columns, zoom * rows)


def stage_point(screen: bpy.types.Screen, x: float, y: float, anywhere: bool) -> complex | None:
    """Return where a window pixel falls on the stage, in metres as x + iz, or None if it misses.

    Unless `anywhere`, the pixel must be in a viewport and clear of its panels.
    """
    areas = _viewport_areas(screen)
    area = next((area for area in areas if free_box(area).fractions(x, y)), None)
    if area is None and anywhere and areas:
        area = areas[0]
    if area is None:
        return None
    region = _main_region(area)
    view = area.spaces.active.region_3d
    pixel = x - region.x, y - region.y
    origin = view3d_utils.region_2d_to_origin_3d(region, view, pixel)
    direction = view3d_utils.region_2d_to_vector_3d(region, view, pixel)
    hit = intersect_line_plane(origin, origin + direction, (0, STAGE_Y, 0), (0, 1, 0))
    return None if hit is None else complex(hit.x, hit.z)


def stage_reach(screen: bpy.types.Screen, x: float, y: float) -> float:
    """Return the metres of the stage that count as the same place at a window pixel, or 0 if it misses."""
    point = stage_point(screen, x, y, anywhere=True)
    beside = stage_point(screen, x + _REACH * _ui_scale(), y, anywhere=True)
    return 0.0 if point is None or beside is None else abs(beside - point)


def on_screen(region: bpy.types.Region, view: bpy.types.RegionView3D, point: complex) -> Point:
    """Return the region's pixel that shows a point of the stage. One behind the viewer is out of sight."""
    x, y = view3d_utils.location_3d_to_region_2d(
        region, view, (point.real, STAGE_Y, point.imag), default=(-region.width, -region.height)
    )
    return x, y


def _viewport_areas(screen: bpy.types.Screen | None) -> list[bpy.types.Area]:
    return [area for area in screen.areas if area.type == "VIEW_3D"] if screen else []


def _main_region(area: bpy.types.Area) -> bpy.types.Region:
    return next(region for region in area.regions if region.type == "WINDOW")


def _ui_scale() -> float:
    scale: float = bpy.context.preferences.system.ui_scale
    return scale or 1  # it can be 0 without a window
