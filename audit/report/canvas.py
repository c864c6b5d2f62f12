"""The surface that charts draw on, and its conversion to an image."""

import io
import textwrap
import unicodedata
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from typing import Any, NamedTuple

import matplotlib
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import Bbox

from audit.errors import AuditError, suggest
from audit.i18n import current_language, tr
from audit.report.blocks import Chart, Hotspot, Link, Rendered
from audit.report.figure_style import MM_AN_INCH, FigureStyle
from audit.report.greyscale import turn_grey
from audit.words import printable, shortened

USUAL = FigureStyle()
PRINT_DPI = 300
ROW = 0.2
_LABEL, _TWO_LINES, THREE_LINES = 52, 0.23, 0.35

# Okabe and Ito's colours. Twelve series still differ, since colours and markers cycle apart.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00")
MARKERS = ("o", "s", "^", "D", "v", "P", "X")

_WIDER_SCRIPTS = ("Noto Sans CJK JP", "Hiragino Sans", "Yu Gothic", "Meiryo", "IPAexGothic")


class Theme(NamedTuple):
    paper: str
    ink: str
    faint: str
    band: str


LIGHT = Theme("#ffffff", "#1d2430", "#e3e6eb", "#c9cfd8")
DARK = Theme("#1e232b", "#e6e9ee", "#333b47", "#566173")


class _LocalTicks(ScalarFormatter):
    """Tick labels with the language's decimal mark, without changing the process's locale."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return super().__call__(x, pos).replace(".", current_language().decimal_mark)


class Canvas:
    """A figure being drawn. `width` is in inches, and `scale` is font size over the usual size."""

    def __init__(self, theme: Theme, style: FigureStyle = USUAL) -> None:
        self.theme = theme
        self.width, self.scale = style.width / MM_AN_INCH, style.font_size / USUAL.font_size
        # How much of the usual number of letters fits a line.
        self._room = style.width / USUAL.width / self.scale
        self.figure = Figure(layout="constrained")
        self._links: list[tuple[Axes, float, float, Link]] = []

    @property
    def people(self) -> dict[str, Any]:
        """How people's values are marked."""
        return {"color": self.theme.ink, "marker": "*", "markersize": 7}

    def panels(self, height: float, columns: int = 1, rows: int = 1, **sharing: Any) -> list[Axes]:
        self.figure.set_size_inches(self.width, height * self.scale)
        return list(self.figure.subplots(rows, columns, squeeze=False, **sharing).flat)

    def row_panels(self, labels: Sequence[str], columns: int = 1, row: float = ROW) -> list[Axes]:
        """Panels side by side, with one labelled row for each label, from the top."""
        # Not a shared axis: that would lay out every label again for each panel.
        panels = self.panels(1.15 + row * len(labels), columns)
        for axes in panels:
            shown = (
                [_within(label, row, self._room) for label in labels] if axes is panels[0] else []
            )
            axes.set_yticks(range(len(shown)), shown)
            axes.set_ylim(len(labels) - 0.5, -0.5)
            axes.tick_params(axis="y", length=0)
            axes.grid(axis="x")
        return panels

    def around_zero(self, axes: Axes, margin: float, peers: Sequence[Axes]) -> None:
        """Centre the x axis on zero, so both directions look alike, and shade ± `margin`."""
        drawn = [x for peer in peers for x in peer.dataLim.intervalx if abs(x) < 1e9]
        reach = 1.12 * max([2 * margin, *map(abs, drawn)])
        axes.axvspan(-margin, margin, color=self.theme.faint, zorder=0)
        axes.axvline(0, color=self.theme.band, linewidth=0.8)
        axes.set_xlim(-reach, reach)
        axes.locator_params(axis="x", nbins=6)

    def link(self, axes: Axes, y: float, link: Link, height: float = 1.0) -> None:
        self._links.append((axes, y - height / 2, y + height / 2, link))

    def legend(self, handles: Sequence[Artist], columns: int = 4) -> None:
        longest = max(len(str(handle.get_label())) for handle in handles)
        fitting = max(1, min(columns, int(108 * self._room) // (longest + 8)))
        self.figure.legend(handles=handles, loc="outside lower center", ncols=fitting)

    def annotate_apart(self, axes: Axes, points: Sequence[tuple[float, float, str]]) -> None:
        """Name each point, on the first side where the name covers no earlier one."""
        self.figure.draw_without_rendering()
        taken = [Bbox([at - 3, at + 3]) for at in axes.transData.transform([p[:2] for p in points])]
        for x, y, name in points:
            label = axes.annotate(name, (x, y), (0, 0), textcoords="offset points", fontsize=6)
            label.set_in_layout(False)
            for rise, side in product((-2, 4, -8, 10, -14, 16), ("left", "right")):
                label.set(position=(4 if side == "left" else -4, rise), horizontalalignment=side)
                if not label.get_window_extent().count_overlaps(taken):
                    break
            taken.append(label.get_window_extent())

    def hotspots(self) -> list[Hotspot]:
        spots = []
        for axes, low, high, link in self._links:
            box = axes.get_position()
            bottom, top = axes.get_ylim()
            edges = (1 - box.y0 - box.height * (y - bottom) / (top - bottom) for y in (low, high))
            upper, lower = sorted(edges)
            spots.append(Hotspot(box.x0, upper, box.x1, lower, link))
        return spots


def _within(label: str, row: float, room: float) -> str:
    """Shorten a label to fit. A long label takes two or three lines if its row is tall enough."""
    wide = sum(unicodedata.east_asian_width(letter) in "WF" for letter in label)
    most = round(_LABEL * room / (1 + wide / max(1, len(label))))
    if len(label) > most and row >= _TWO_LINES:
        lines = 3 if row >= THREE_LINES else 2
        fitting = shortened(label, round((lines - 0.25) * most))
        return textwrap.fill(fitting, most, max_lines=lines, placeholder="…")
    return shortened(label, most)


def series(index: int) -> dict[str, Any]:
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def key(label: str, **style: Any) -> Line2D:
    """A legend entry."""
    style.setdefault("linestyle", "none")
    return Line2D([], [], label=shortened(label), **style)


def legend_keys(labels: Iterable[str]) -> list[Line2D]:
    """A legend entry for each `series` in turn."""
    return [key(label, **series(index)) for index, label in enumerate(labels)]


def dot(axes: Axes, y: float, x: float, low: float | None, high: float | None, **look: Any) -> None:
    if low is not None and high is not None:
        axes.plot([low, high], [y, y], color=look["color"], solid_capstyle="butt")
    axes.plot([x], [y], **look)


def wrapped(text: str, panels: int) -> str:
    return textwrap.fill(text, max(9, 64 // panels), max_lines=3, placeholder="…")


def render(
    chart: Chart, kind: str, theme: Theme = LIGHT, dpi: float = 200, style: FigureStyle = USUAL
) -> Rendered:
    """Draw the chart as an image. `kind` is png, svg or pdf."""
    with matplotlib.rc_context(_settings(theme, style)), warnings.catch_warnings():
        # In SVG, text stays text, and whoever sets it finds the glyphs or reports them.
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
        canvas = Canvas(theme, style)
        chart.draw(canvas)
        if style.greyscale:
            turn_grey(canvas.figure)
        for axis in (each for axes in canvas.figure.axes for each in (axes.xaxis, axes.yaxis)):
            if isinstance(axis.get_major_formatter(), ScalarFormatter):
                axis.set_major_formatter(_LocalTicks())
        image = io.BytesIO()
        canvas.figure.savefig(image, format=kind, dpi=dpi)
        drawn = printable(image.getvalue().decode()).encode() if kind == "svg" else image.getvalue()
        return Rendered(drawn, canvas.hotspots())


@cache
def _settings(theme: Theme, style: FigureStyle) -> Any:
    installed = set(font_manager.get_font_names())
    chosen = [name for name in installed if name.casefold() == style.font.casefold()]
    if style.font and not chosen:
        fix = suggest(style.font, sorted(installed))
        raise AuditError(tr("The font '{font}' is not installed; {fix}", font=style.font, fix=fix))
    fallbacks = ["DejaVu Sans", *(name for name in _WIDER_SCRIPTS if name in installed)]
    inked = ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor")
    return {
        **dict.fromkeys(inked, theme.ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor", "savefig.facecolor"), theme.paper),
        **dict.fromkeys(("axes.edgecolor", "xtick.color", "ytick.color"), theme.band),
        **dict.fromkeys(("axes.spines.top", "axes.spines.right", "legend.frameon"), False),
        "font.family": [*chosen, *fallbacks],
        "font.size": style.font_size,
        "axes.titlesize": style.font_size + 0.5,
        "axes.axisbelow": True,
        "grid.color": theme.faint,
        "lines.markersize": 5,
        "lines.linewidth": 1.2,
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "emotion-audit",
        "pdf.fonttype": 42,
    }
