"""Drawings as SVG, with their text kept as text. Lengths are in points, from the top left corner."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import ArrayLike

from cardiacmotion.arrays import Array

INCH = 72
PAGE_WIDTH = 11 * INCH
FONTS = "Arial, Helvetica, sans-serif"
LINE_SPACING = 1.2
TITLE_SIZE, LABEL_SIZE = 10, 8
COLOURS = ("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#d55e00", "#000000", "#999999")
"""Okabe and Ito's, which colour-blind readers can tell apart, with grey for their yellow. Plots take them in turn."""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    elements: Sequence[str]

    @property
    def svg(self) -> str:
        """An `<svg>` element, which is also a whole file."""
        content = "\n".join([element("rect", width=self.width, height=self.height, fill="white"), *self.elements])
        return _NOT_XML.sub(
            "",
            '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
            f'width="{self.width:g}pt" height="{self.height:g}pt" viewBox="0 0 {self.width:g} {self.height:g}" '
            f'font-family="{FONTS}" stroke-linejoin="round">\n{content}\n</svg>\n',
        )

    @property
    def url(self) -> str:
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()

    @property
    def inline(self) -> str:
        """For a page's script to reach into. Ids would repeat there, so each becomes a `data-part`."""
        return self.svg.replace("<g id=", "<g data-part=")


def sheet(drawings: Sequence[Drawing], columns: int, width: float = PAGE_WIDTH) -> Drawing:
    """Row by row, each in the middle of its column."""
    height, placed = max((drawing.height for drawing in drawings), default=0), []
    for number, drawing in enumerate(drawings):
        row, column = divmod(number, columns)
        left = (column + 0.5) * width / columns - drawing.width / 2
        placed.append(element("g", "\n".join(drawing.elements), transform=f"translate({left:g} {row * height:g})"))
    return Drawing(width, height * -(-len(drawings) // columns), placed)


def element(tag: str, markup: str = "", /, **attributes: str | float) -> str:
    """An attribute's underscores stand for hyphens. `markup` is taken as it is, so words must go through `text`."""
    pairs = (
        f' {name.replace("_", "-")}="{escape(value) if isinstance(value, str) else format(value, ".5g")}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{''.join(pairs)}>{markup}</{tag}>"


def text(words: str, x: float, y: float, size: float, anchor: str = "middle", **style: str | float) -> str:
    """`y` is the last line's baseline, since drawing programs disagree about any other alignment."""
    lines = words.split("\n")
    baselines = y - LINE_SPACING * size * np.arange(len(lines))[::-1]
    return "".join(
        element("text", escape(line), x=x, y=baseline, font_size=size, text_anchor=anchor, **style)
        for line, baseline in zip(lines, baselines, strict=True)
    )


def middle_baseline(y: float, size: float) -> float:
    """That of figures whose middle is at `y`."""
    return y + 0.35 * size


def polygon(points: ArrayLike, **style: str | float) -> str:
    return element("path", d=_path(points) + "Z", **style)


def lines(parts: Iterable[ArrayLike], colour: str, width: float, **style: str | float) -> str:
    """Each part is (points, 2)."""
    return element("path", d="".join(map(_path, parts)), fill="none", stroke=colour, stroke_width=width, **style)


def box(left: float, top: float, right: float, bottom: float) -> Array:
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)])


def hex_colours(rgb: Array) -> list[str]:
    """From (n, 3), from 0 to 1."""
    return ["#" + bytes(colour).hex() for colour in np.rint(255 * rgb).astype(int).tolist()]


def _path(points: ArrayLike) -> str:
    values = np.ravel(points).tolist()
    return "M" + " ".join(["%.2f"] * len(values)) % tuple(values)
