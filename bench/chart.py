#!/usr/bin/env python3
"""Draw the run times from `suite.py --json`: chart.py RESULTS.json OUT.svg."""

import json
import sys
from pathlib import Path

import matplotlib.pyplot as plt

SIDES = {
    "tool": ("redzone", "#c62828"),
    "extra": ("redzone --strict", "#ef9a9a"),
    "peer": ("ASan", "#78909c"),
}


def main(results: Path, output: Path) -> None:
    rows = json.loads(results.read_text())["ratios"]
    sides = [side for side in SIDES if side in rows["geomean"]]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "redzone"})
    figure, axes = plt.subplots(figsize=(9, 3.4), layout="constrained")
    width = 0.84 / len(sides)
    for number, side in enumerate(sides):
        label, colour = SIDES[side]
        positions = [
            column + (number - (len(sides) - 1) / 2) * width for column in range(len(rows))
        ]
        times = [row[side]["seconds"] for row in rows.values()]
        axes.bar_label(
            axes.bar(positions, times, width, label=label, color=colour), fmt="%.1f", fontsize=8
        )
    axes.axhline(1, color="black", linewidth=0.6)
    axes.set_xticks(range(len(rows)), list(rows))
    axes.set_ylabel("CPU time over native")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=len(sides), loc="upper left")
    figure.savefig(output, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
