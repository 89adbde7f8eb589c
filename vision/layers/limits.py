"""The largest layered artwork that is read."""

from ...common.errors import PuppetryError

LARGEST_FILE = 1_000_000_000  # bytes, which also holds for each file in an archive once it is unpacked
LARGEST_LAYER_LIST = 20_000_000  # bytes of XML
MOST_PIXELS = 100_000_000  # of the canvas, or of one layer
MOST_PIXELS_IN_ALL = 2_000_000_000
MOST_LAYERS = 1000
DEEPEST_GROUP = 50


class LayerBudget:
    """Counts a file's layers and pixels before they are decoded, and refuses the file past a limit."""

    def __init__(self, file_name: str) -> None:
        self.file_name = file_name
        self._layers = 0
        self._pixels = 0

    def add_layer(self, depth: int) -> None:
        """Count a layer or a group that lies inside `depth` groups."""
        self._layers += 1
        if self._layers > MOST_LAYERS:
            raise PuppetryError(f"{self.file_name} has over {MOST_LAYERS} layers. Merge some of them")
        if depth > DEEPEST_GROUP:
            raise PuppetryError(f"{self.file_name} has groups over {DEEPEST_GROUP} deep. Ungroup some")

    def add_pixels(self, width: int, height: int) -> None:
        """Count the pixels of a canvas, a layer or a mask."""
        if width < 0 or height < 0:
            raise ValueError("a negative size")
        self._pixels += width * height
        if width * height > MOST_PIXELS:
            raise PuppetryError(
                f"{self.file_name} has a canvas or a layer of over {MOST_PIXELS // 1_000_000} megapixels. "
                "Save it smaller"
            )
        if self._pixels > MOST_PIXELS_IN_ALL:
            raise PuppetryError(
                f"{self.file_name} has over {MOST_PIXELS_IN_ALL // 1_000_000} megapixels in all its layers. "
                "Save it smaller, or merge some of them"
            )
