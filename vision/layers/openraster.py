"""Reads the layer stack of an OpenRaster file."""

from xml.etree.ElementTree import Element

from .archive import LayerArchive
from .document import ArtLayer
from .regions import cropped
from .stack import LayerStack, StackItem

_MODES = {
    "src over": "normal",
    "src atop": "normal",
    "plus": "linear dodge",
    "add": "linear dodge",
    "dst out": "erase",
    "dst in": "mask",
}


def read_openraster(archive: LayerArchive) -> LayerStack:
    """Return the stack that an archive's stack.xml describes."""
    image = archive.xml("stack.xml")
    size = int(image.attrib["w"]), int(image.attrib["h"])
    archive.budget.add_pixels(*size)
    items = [item for root in image.findall("stack") for item in _items(archive, root, 0)]
    return LayerStack(size, items, archive.merged(), archive.warnings)


def _items(archive: LayerArchive, stack: Element, depth: int) -> list[StackItem]:
    # The file lists the topmost first.
    elements = [element for element in reversed(stack) if element.tag in ("layer", "stack", "text", "filter")]
    return [_item(archive, element, depth) for element in elements]


def _item(archive: LayerArchive, element: Element, depth: int) -> StackItem:
    archive.budget.add_layer(depth)
    operation = element.get("composite-op", "svg:src-over").rpartition(":")[2]
    operation = operation.replace("-", " ").replace("_", " ")
    item = StackItem(
        element.get("name") or ("Group" if element.tag == "stack" else "Layer"),
        is_visible=element.get("visibility") != "hidden",
        opacity=min(1, max(0, float(element.get("opacity", "1").replace(",", ".")))),
        mode=_MODES.get(operation, operation),
        inherits_alpha=operation == "src atop" or element.get("alpha-preserve") == "true",
    )
    source = element.get("src", "")
    if element.tag == "stack":
        item.members = _items(archive, element, depth + 1)
        item.passes_through = element.get("isolation") == "auto" and operation == "src over"
    elif source.lower().endswith(".png"):
        place = (round(float(element.get(axis, "0"))) for axis in "xy")
        item.layer = cropped(ArtLayer(item.name, archive.png(source), next(place), next(place)))
    else:
        item.losses.append("is a vector, text or filter layer, and is left out. Convert it to pixels")
    return item
