"""The pad map as a page to print and lay on the table."""

from html import escape

from .pad_map import PadMap, words_of

_WIDTH = 297  # millimetres, of A4
_HEIGHT = 210  # millimetres
_MARGIN = 8  # millimetres
_LINE_SPACING = 1.3  # times the font size


def svg_of(pad_map: PadMap) -> str:
    """Return an SVG page with a box for each pad, which names its bin and says where each pose is."""
    width = (_WIDTH - 2 * _MARGIN) / len(pad_map.columns)
    height = (_HEIGHT - 2 * _MARGIN) / pad_map.rows
    page = f'width="{_WIDTH}mm" height="{_HEIGHT}mm" viewBox="0 0 {_WIDTH} {_HEIGHT}"'
    elements = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {page} font-family="sans-serif" text-anchor="middle">'
    ]
    for pad, pose_bin in pad_map.pads.items():
        left = _MARGIN + pad.column * width
        top = _MARGIN + pad.row * height
        centre_x = left + width / 2
        centre_y = top + height / 2
        box = f'x="{left + 1:g}" y="{top + 1:g}" width="{width - 2:g}" height="{height - 2:g}" rx="3"'
        elements.append(f'<rect {box} fill="none" stroke="#555" stroke-width="0.4"/>')
        elements.append(f'<circle cx="{centre_x:g}" cy="{centre_y:g}" r="2" fill="#555"/>')
        title = f"{pad_map.columns[pad.column].name}: {pose_bin.name}"
        elements.append(_text_element(title, centre_x, top + 9, font_size=min(6, width / 11)))
        font_size = min(3.6, (height / 2 - 8) / (_LINE_SPACING * len(pose_bin.spots) + 1))
        for index, spot in enumerate(pose_bin.spots):
            y = centre_y + 8 + _LINE_SPACING * font_size * index
            elements.append(_text_element(f"{words_of(spot.place)}: {spot.label}", centre_x, y, font_size))
    return "\n".join([*elements, "</svg>\n"])


def _text_element(text: str, x: float, y: float, font_size: float) -> str:
    """Return one line of SVG text, without control characters, which XML forbids. Lengths are millimetres."""
    words = escape("".join(filter(str.isprintable, text)))
    return f'<text x="{x:g}" y="{y:g}" font-size="{font_size:g}">{words}</text>'
