"""A grid of coloured squares, for more figures than a table could show."""

from bisect import bisect
from collections.abc import Sequence
from textwrap import fill
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch

# The most columns whose headings stay legible.
MOST_COLUMNS = 45
_LETTERS_A_LINE = 90

# From ColorBrewer, and told apart under the common kinds of colour blindness.
ORANGE_TO_BLUE = ("#b35806", "#fdb863", "#f0f0f0", "#92c5de", "#2166ac")
LIGHT_TO_DARK = ("#ffffcc", "#a1dab4", "#41b6c4", "#2c7fb8", "#253494")


class Shades(NamedTuple):
    """A stepped colour scale. `edges` are the boundaries between the named `colours`."""

    edges: Sequence[float]
    colours: Sequence[str]
    names: Sequence[str]

    def legend(self) -> list[Patch]:
        return [
            Patch(color=c, label=name) for c, name in zip(self.colours, self.names, strict=True)
        ]


def heat(
    axes: Axes, values: Sequence[Sequence[float | None]], columns: Sequence[str], shades: Shades
) -> None:
    """Draw a heat map, with the first row at the top and unknown values blank."""
    known = [(x, y, v) for y, row in enumerate(values) for x, v in enumerate(row) if v is not None]
    corners = ((-0.46, -0.46), (0.46, -0.46), (0.46, 0.46), (-0.46, 0.46))
    squares = [[(x + dx, y + dy) for dx, dy in corners] for x, y, _ in known]
    colours = [shades.colours[bisect(shades.edges, value)] for *_, value in known]
    axes.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0))
    axes.set(xlim=(-0.5, max(map(len, values)) - 0.5), ylim=(len(values) - 0.5, -0.5), yticks=[])
    if max(map(len, columns), default=0) * len(columns) > _LETTERS_A_LINE:
        columns = _numbered(axes, columns)
    axes.set_xticks(range(len(columns)), columns, size=6)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    axes.spines[:].set_visible(False)


def _numbered(axes: Axes, names: Sequence[str]) -> list[str]:
    """Numbers to head the columns, with their key under the grid, where names would not fit."""
    numbers = [str(place) for place in range(1, len(names) + 1)]
    if list(names) != numbers:
        pairs = (f"{number} {name}" for number, name in zip(numbers, names, strict=True))
        key = ",  ".join(pair.replace(" ", "\N{NO-BREAK SPACE}") for pair in pairs)
        axes.set_xlabel(fill(key, _LETTERS_A_LINE, break_on_hyphens=False), size=6.5, loc="left")
    return numbers
