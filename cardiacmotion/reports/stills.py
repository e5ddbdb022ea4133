"""Every loop on one frame, with its contours and corrections, as a figure."""

from base64 import b64encode
from io import BytesIO
from math import ceil

from PIL import Image

from cardiacmotion.reports import svg
from cardiacmotion.reports.contours import CONTOUR_COLOURS, Drawn

WIDTH = 7 * svg.INCH
"""Two columns of a journal's page."""
MARGIN, CAPTION = 1.5, 13
"""Around a picture and above it, in points."""
PIXELS_PER_INCH = 300


def mosaic_shape(count: int) -> tuple[int, int]:
    """Rows and columns, about as wide as a slide."""
    rows = ceil(count / ceil((1.5 * count) ** 0.5))
    return rows, ceil(count / rows)


def still_plot(loops: list[Drawn], frame: int) -> svg.Drawing:
    columns = mosaic_shape(len(loops))[1]
    width = WIDTH / max(columns, 2)
    return svg.sheet([_tile(drawn, frame, width - 2 * MARGIN) for drawn in loops], columns, width * columns)


def _tile(drawn: Drawn, frame: int, side: float) -> svg.Drawing:
    image, pixels = drawn.loop.images()[drawn.loop.frames.index(frame)], round(side / svg.INCH * PIXELS_PER_INCH)
    Image.fromarray(image).resize((pixels, pixels), Image.Resampling.BILINEAR).save(png := BytesIO(), "png")
    source = {"xlink:href": "data:image/png;base64," + b64encode(png.getvalue()).decode()}
    elements = [svg.element("image", y=CAPTION, width=side, height=side, **source)]
    for lines, colour in zip(drawn.contours[frame], CONTOUR_COLOURS, strict=True):
        elements += [
            svg.polygon(side * line.clip(0, 1) + [0, CAPTION], fill="none", stroke=colour, stroke_width=0.8)
            for line in lines
        ]
    for pin in (pin for pin in drawn.pins if pin.frame == frame and 0 <= pin.x <= 1 and 0 <= pin.y <= 1):
        x, y, fill = side * pin.x, CAPTION + side * pin.y, CONTOUR_COLOURS[pin.surface] if pin.in_plane else "none"
        elements.append(svg.element("circle", cx=x, cy=y, r=1.5, fill=fill, stroke="white", stroke_width=0.5))
    return svg.Drawing(side, CAPTION + side + MARGIN, [*elements, svg.text(drawn.caption, side / 2, CAPTION - 3, 7)])
