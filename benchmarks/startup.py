"""How long enabling the add-on takes in a new Blender, beside Rigify.

python3 dev.py run benchmarks/startup.py dist/video_puppetry-VERSION-linux-x64-blender-4.2-to-5.0-py3.11.zip
"""

import os
import statistics
import subprocess
import sys
import tempfile

_ADD_ON = "bl_ext.user_default.video_puppetry"
_LEAVE = "; import os; os._exit(0)"
_INSTALL = (
    "import bpy, sys; bpy.ops.extensions.package_install_files(filepath=sys.argv[1], repo='user_default'"
)
_INSTALL += ", enable_on_install=True)"
_ENABLE = """import bpy, sys, time
began = time.perf_counter()
bpy.ops.preferences.addon_enable(module=sys.argv[1])
print("seconds", time.perf_counter() - began, flush=True)"""


def in_blender(script: str, argument: str, keeps_bytecode: bool = False) -> str:
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "" if keeps_bytecode else "1"}
    command = [sys.executable, "-P", "-c", script + _LEAVE, argument]
    return subprocess.check_output(command, text=True, env=environment)


def seconds_to_enable(module: str, keeps_bytecode: bool) -> list[float]:
    runs = [in_blender(_ENABLE, module, keeps_bytecode) for _ in range(12)]
    return [float(output.split("seconds")[1].split()[0]) for output in runs[1:]]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as os.environ["BLENDER_USER_RESOURCES"]:
        in_blender(_INSTALL, sys.argv[1])
        for name, module, keeps_bytecode in (
            ("the first time, when Python compiles it", _ADD_ON, False),
            ("every later time", _ADD_ON, True),
            ("Rigify, compiled", "rigify", True),
        ):
            seconds = seconds_to_enable(module, keeps_bytecode)
            print(f"{name}: {statistics.median(seconds):.3f} s ({min(seconds):.3f} to {max(seconds):.3f})")
