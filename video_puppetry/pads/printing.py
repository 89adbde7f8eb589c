"""The pad map as a page to lay on the desk."""

from html import escape

from .pad_map import PadMap, words_of

# millimetres of A4
_WIDTH = 297
_HEIGHT = 210
_MARGIN = 8


def svg_of(pad_map: PadMap) -> str:
    width = (_WIDTH - 2 * _MARGIN) / len(pad_map.columns)
    height = (_HEIGHT - 2 * _MARGIN) / pad_map.rows
    page = f'width="{_WIDTH}mm" height="{_HEIGHT}mm" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {page} font-family="sans-serif" text-anchor="middle">']
    for pad, poses in pad_map.pads.items():
        left = _MARGIN + pad.column * width
        top = _MARGIN + pad.row * height
        middle = left + width / 2
        centre = top + height / 2
        box = f'x="{left + 1:g}" y="{top + 1:g}" width="{width - 2:g}" height="{height - 2:g}" rx="3"'
        parts += [f'<rect {box} fill="none" stroke="#555" stroke-width="0.4"/>']
        parts += [f'<circle cx="{middle:g}" cy="{centre:g}" r="2" fill="#555"/>']
        lines = [(f"{pad_map.columns[pad.column].name}: {poses.name}", top + 9, min(6, width / 11))]
        size = min(3.6, (height / 2 - 8) / (1.3 * len(poses.spots) + 1))
        for index, spot in enumerate(poses.spots):
            lines.append((f"{words_of(spot.place)}: {spot.label}", centre + 8 + 1.3 * size * index, size))
        for text, y, size in lines:
            words = escape("".join(filter(str.isprintable, text)))
            parts.append(f'<text x="{middle:g}" y="{y:g}" font-size="{size:g}">{words}</text>')
    return "\n".join([*parts, "</svg>\n"])
