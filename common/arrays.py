"""The types of arrays, points and picture sizes."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Point: TypeAlias = tuple[float, float]
Size: TypeAlias = tuple[int, int]  # width, height
