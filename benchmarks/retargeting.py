"""How well whole clips retarget with no mapping by hand, onto Rigify and onto a Mixamo-named rig.

python3 dev.py run benchmarks/retargeting.py CLIP...
"""

import sys
import tempfile
import time
from pathlib import Path

import bpy

import puppetry
from puppetry.cli.headless import leave_blender
from puppetry.video_puppetry.blender.rigs.skeletons import frames_of

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.rigs import degrees_apart, generate_rigify, limbs, mixamo, retarget, rigify, slides


def measure(path: Path, kind: str, rigify_file: Path) -> str:
    bpy.ops.wm.read_homefile(use_empty=True)
    character = mixamo() if kind == "mixamo" else rigify(rigify_file, kind)
    bpy.ops.video_puppetry.import_mocap(directory=str(path.parent), files=[{"name": path.name}])
    source = bpy.context.object
    performed = limbs(source, frames := frames_of(bpy.context.scene, source))
    retarget(source, character)
    degrees = degrees_apart(performed, limbs(character, frames))
    began = time.perf_counter()
    retarget(source, character, lock_feet=True)
    seconds = time.perf_counter() - began
    slid = list(slides(performed, limbs(character, frames)))
    return f"{len(frames)}\t{degrees:.2f}\t{len(slid)}\t{1000 * max(slid, default=0):.1f}\t{seconds:.1f}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        generated = generate_rigify(Path(folder, "rig.blend"))
        puppetry.register()
        print("clip\trig\tframes\tdegrees\tcontacts\tworst slide mm\tseconds")
        for name in sys.argv[1:]:
            for rig in ("mixamo", "ik", "fk"):
                print(
                    Path(name).name, rig, measure(Path(name).absolute(), rig, generated), sep="\t", flush=True
                )
    leave_blender(0)
