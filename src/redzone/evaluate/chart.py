"""Draws the run times: a panel for each group, level and stock sanitizer."""

from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from redzone.errors import printable
from redzone.evaluate.rows import Row, number, ratios_of
from redzone.modes import MODES

_STOCK, _OURS = "#78909c", ("#c62828", "#ef9a9a", "#1565c0", "#90caf9", "#2e7d32", "#a5d6a7")


def draw(rows: list[Row], path: Path) -> None:
    panels: dict[str, list[Row]] = {}
    for row in rows:
        if row["counted"] == "yes":
            stock = MODES[str(row["mode"])].stock_sanitizers
            words = row["group"], f"-fsanitize={stock}", row["level"]
            panels.setdefault(" ".join(map(str, filter(None, words))), []).append(row)
    with matplotlib.rc_context(
        {"svg.fonttype": "none", "svg.hashsalt": "redzone", "text.parse_math": False}
    ):
        figure = Figure(figsize=(10, 2.8 * max(len(panels), 1)), layout="constrained")
        for position, (title, together) in enumerate(panels.items(), 1):
            _draw_panel(figure.add_subplot(len(panels), 1, position), title, together)
        figure.savefig(path, metadata={"Date": None, "Creator": None})


def _draw_panel(axes: Axes, title: str, rows: list[Row]) -> None:
    by_project = {row["project"]: row for row in rows}
    series = [("stock", _STOCK, "seconds_B", [*by_project.values()])]
    for index, column in enumerate(dict.fromkeys(row["column"] for row in rows)):
        own = [row for row in rows if row["column"] == column]
        series.append((printable(str(column)), _OURS[index % len(_OURS)], "seconds_C", own))

    places, width = {project: n for n, project in enumerate(by_project)}, 0.86 / len(series)
    for index, (label, colour, field, own) in enumerate(series):
        shift = (index - (len(series) - 1) / 2) * width
        positions = [*(places[row["project"]] + shift for row in own), len(places) + shift]
        times = [number(ratios_of(some), field) for some in (*([row] for row in own), own)]
        bars = axes.bar(positions, times, width, label=label, color=colour)
        axes.bar_label(bars, fmt="%.1f", fontsize=7)
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set_xticks(range(len(places) + 1), [*(printable(str(p)) for p in places), "geomean"])
    axes.set_title(printable(title), loc="left", fontsize=10)
    axes.set_ylabel("CPU time over native")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, fontsize=8, loc="upper left", bbox_to_anchor=(1, 1))
