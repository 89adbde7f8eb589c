"""How well a rendered wooden doll is read by two 640 by 480 cameras, beside plain triangulation of one view.

    python3 dev.py run benchmarks/real_doll.py LIBRARY WORK_FOLDER [--first N]

Each of 32 of the library's CMU clips gives the pose that is farthest from its mean. The doll is rendered in
Cycles from three turns, under a warm or a cool light, with noise and JPEG. Its colours are learnt under a
white light. The cameras are calibrated from a simulated chessboard.
"""

import argparse
import math
import sys
import time
from pathlib import Path

import bpy
import cv2
import numpy as np
from mathutils import Matrix, Vector
from retrieval import facing_front

from puppetry.cli.headless import leave_blender
from puppetry.cli.search import open_library
from puppetry.common.arrays import Array
from puppetry.video_puppetry.search.index import Index
from puppetry.video_puppetry.search.matching import search
from puppetry.video_puppetry.search.pose import BONES, JOINTS, directions_of
from puppetry.video_puppetry.search.query import Query
from puppetry.vision.doll.anatomy import measure
from puppetry.vision.doll.blobs import find_blobs
from puppetry.vision.doll.paints import PAINTS, paint_at
from puppetry.vision.doll.reader import DollReader
from puppetry.vision.doll.sides import NAMES
from puppetry.vision.doll.views import triangulate

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.doll import COLOURS, SIZE, STRAIGHT, calibrated, cameras, joints_of, miss, projected, radius_of

TURNS = 0.0, 1.1, -1.1
LIGHTS = (1, 0.78, 0.55), (0.68, 0.85, 1)


def painted(color: Array) -> bpy.types.Object:
    bpy.ops.mesh.primitive_uv_sphere_add()
    ball = bpy.context.object
    material = bpy.data.materials.new("Paint")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    surface = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    surface.inputs[0].default_value = (*(color / 255) ** 2.2, 1)
    surface.inputs[2].default_value = 0.6
    ball.data.materials.append(material)
    ball.data.shade_smooth()
    return ball


class Studio:
    def __init__(self, folder: Path) -> None:
        bpy.ops.wm.read_factory_settings(use_empty=True)
        self.folder = folder
        scene = bpy.context.scene
        scene.render.engine = "CYCLES"
        scene.cycles.samples = 6
        scene.cycles.use_denoising = False
        scene.render.resolution_x, scene.render.resolution_y = SIZE
        scene.view_settings.view_transform = "Standard"
        scene.render.use_persistent_data = True
        self.balls = {name: painted(np.array(COLOURS[name.partition(".")[0]])) for name in NAMES}
        self.parts = [painted(np.full(3, 28)) for _ in range(11)]
        self.lamps = []
        for turn, energy in (((1.0, 0, -0.6), 2.0), ((1.5, 0, 0.7), 1.0)):
            bpy.ops.object.light_add(type="SUN", rotation=turn)
            self.lamps.append(bpy.context.object.data)
            self.lamps[-1].energy = energy
            self.lamps[-1].angle = 0.7
        bpy.ops.object.camera_add()
        scene.camera = bpy.context.object
        scene.camera.data.lens = 36 * 700 / SIZE[0]

    def pose(self, joints: dict[str, Array]) -> None:
        """In metres. Black limbs, chest, pelvis and neck lie between the balls."""
        at = {name: Vector(place / 1000) for name, place in joints.items()}
        for name, ball in self.balls.items():
            ball.matrix_world = Matrix.LocRotScale(at[name], None, (radius_of(name) / 1000,) * 3)
        shapes = [
            (start, end, 0.5, 0.43, (10, 10) if "leg" in part else (7, 7), "hip")
            for start, end, part, _ in BONES[4:]
        ]
        shapes += [
            ("hips", "neck", 0.74, 0.36, (25, 17), "shoulder"),
            ("hips", "neck", 0.24, 0.24, (21, 15), "hip"),
        ]
        for part, (start, end, share, length, widths, side) in zip(
            self.parts, [*shapes, ("neck", "head", 0.3, 0.4, (6, 6), "hip")], strict=True
        ):
            along = at[end] - at[start]
            back = along.cross(at[f"{side}.L"] - at[f"{side}.R"]).normalized()
            axes = Matrix((back.cross(along).normalized(), back, along.normalized())).transposed()
            part.matrix_world = Matrix.LocRotScale(
                at[start] + share * along, axes, (widths[0] / 1000, widths[1] / 1000, length * along.length)
            )

    def pictures(self, name: str, joints: dict[str, Array], light: tuple[float, ...]) -> list[Array]:
        scene = bpy.context.scene
        pictures = []
        random = np.random.default_rng(list(name.encode()))
        for side, (turn, place) in enumerate(cameras()):
            if not (path := self.folder / f"{name} {side}.png").exists():
                self.pose(joints)
                for lamp in self.lamps:
                    lamp.color = light
                scene.camera.matrix_world = Matrix.LocRotScale(
                    place / 1000, Matrix(turn.T * (1, -1, -1)), None
                )
                scene.render.filepath = str(path)
                bpy.ops.render.render(write_still=True)
            noisy = cv2.imread(str(path)) + random.normal(8, 4, (*SIZE[::-1], 3))
            data = cv2.imencode(".jpg", noisy.clip(0, 255).astype(np.uint8), (cv2.IMWRITE_JPEG_QUALITY, 80))[
                1
            ]
            pictures.append(cv2.imdecode(data, cv2.IMREAD_COLOR))
        return pictures


def poses_in(index: Index, first: int) -> dict[str, Array]:
    found = {}
    for at, entry in enumerate(index.entries):
        if entry.path.startswith("cmu") and entry.poses:
            poses = facing_front(index.directions[index.poses_of(at)]).astype(float)
            found.setdefault(
                Path(entry.path).stem, poses[((poses - poses.mean(0)) ** 2).sum((1, 2)).argmax()]
            )
    return dict(sorted(found.items(), key=lambda item: item[0][::-1])[first:][:32])


def main(library: Path, folder: Path, first: int) -> None:
    index = open_library(library)
    studio = Studio(folder)
    rig = calibrated()
    straight = joints_of(STRAIGHT)
    neutral = studio.pictures("neutral", straight, (1, 1, 1))
    clicks = (
        projected(np.array([straight.get(name, straight.get(f"{name}.L")) for name in PAINTS]), cameras()[0])[
            0
        ]
        / SIZE
    )
    paints = np.array([paint_at(neutral[0], *click) for click in clicks])
    build = measure(triangulate(rig, *(find_blobs(one, paints) for one in neutral), None))
    rows = []
    spent = []
    for count, (name, directions) in enumerate(poses_in(index, first).items()):
        reader = DollReader(rig, paints, build)
        true = joints_of(directions)
        whole_at_once = False
        for turn in TURNS:
            pictures = studio.pictures(
                f"{name} {turn}", joints_of(directions, turn + 0.4 * math.sin(count)), LIGHTS[count % 2]
            )
            began = time.perf_counter()
            reading = reader.read(pictures, is_still=True)
            spent.append(1000 * (time.perf_counter() - began))
            whole_at_once |= turn == 0 and len(reading.joints) == len(NAMES)
        misses = miss(reading.joints, true) if len(reading.joints) == len(NAMES) else np.full(1, np.nan)
        is_right = bool(misses.max() < 0.08)
        is_found = False
        if len(misses) > 1:
            wanted = directions_of(np.array([reading.joints.get(one, np.zeros(3)) for one in JOINTS]))
            is_found = name in [hit.path.stem for hit in search([index], Query(wanted[None]), 4)]
        rows.append((is_right, misses.mean(), is_found, whole_at_once))
        print(
            "pose",
            name,
            len(reading.joints),
            is_right,
            f"{misses.mean():.3f}",
            is_found,
            reading.problem,
            sep="\t",
            flush=True,
        )
    right, error, found, at_once = np.nanmean(np.array(rows, float), axis=0)
    print(
        f"{len(rows)} poses: {right:.0%} whole with the right sides ({at_once:.0%} are whole from one view)"
    )
    print(f"mean error {error:.1%} of the height; {found:.0%} find their clip on the first page")
    print(
        f"a pair takes {np.median(spent):.1f} ms, and {np.percentile(spent, 95):.1f} at the 95th percentile"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="how many clips to pass over")
    options = parser.parse_args()
    main(options.library, options.folder.absolute(), options.first)
    leave_blender(0)
