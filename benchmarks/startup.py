"""How long enabling the add-on takes in a new Blender, beside Rigify.

python3 dev.py run benchmarks/startup.py dist/video_puppetry-VERSION-linux-x64.zip
"""

import os
import statistics
import subprocess
import sys
import tempfile

_LEAVE = "; import os; os._exit(0)"
_INSTALL = (
    "import bpy, sys; bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo='user_default'"
)
_INSTALL += ", enable_on_install=True)"
_ENABLE = """import bpy, sys, time
began = time.perf_counter()
bpy.ops.preferences.addon_enable(module=sys.argv[1])
print("seconds", time.perf_counter() - began, flush=True)"""


def in_blender(script: str, argument: str) -> str:
    return subprocess.check_output([sys.executable, "-P", "-c", script + _LEAVE, argument], text=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["BLENDER_USER_RESOURCES"]:
        in_blender(_INSTALL, sys.argv[1])
        for module in ("bl_ext.user_default.video_puppetry", "rigify"):
            seconds = [float(in_blender(_ENABLE, module).split("seconds")[1].split()[0]) for _ in range(7)]
            print(f"{module}: {statistics.median(seconds):.3f} s, at most {max(seconds):.3f}")
