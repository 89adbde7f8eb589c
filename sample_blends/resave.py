"""Save sample files again with the oldest bpy, as build.py shows, so that they open there without a warning.

python3 dev.py run sample_blends/resave.py sample_blends/*.blend
"""

import sys
import tempfile
from pathlib import Path

import bpy

import puppetry
from puppetry.cli.headless import leave_blender

if __name__ == "__main__":
    puppetry.register()
    for path in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as folder:  # a .blend remembers where it was saved
            (copy := Path(folder, path.name)).write_bytes(path.read_bytes())
            bpy.ops.wm.open_mainfile(filepath=str(copy))
            bpy.ops.wm.save_as_mainfile(filepath=str(copy), compress=True, relative_remap=False)
            path.write_bytes(copy.read_bytes())
    leave_blender(0)
