"""Blender runs this, with a scenario's module and name after `--`."""

import importlib
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
import driver

driver.play(getattr(importlib.import_module(f"{sys.argv[-2]}_scenarios"), sys.argv[-1]))
