"""Findings as one HTML page that needs no other file."""

import math
from collections import Counter
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import jinja2

from redzone import __version__
from redzone.errors import printable
from redzone.report import wording
from redzone.report.finding import Finding, Region, location_in
from redzone.report.folding import fold
from redzone.report.merge import fingerprint
from redzone.report.results import Results, tally
from redzone.report.short_names import short_name
from redzone.report.source import lines_around

# Later findings get one line each, since a browser stalls on more.
MOST_IN_FULL = 2000

_WIDTH, _ZONE_WIDTH = 760, 90


class Picture(NamedTuple):
    """Horizontal positions in a drawing that keeps the order of addresses, but not their scale."""

    block: tuple[float, float]
    access: tuple[float, float]
    ticks: list[tuple[float, int]]  # each with its offset from the start of the block


def render(findings: list[Finding]) -> str:
    return render_results(None, findings)


def render_results(results: Results | None, findings: list[Finding]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters["printable"] = printable
    return environment.get_template("page.html").render(
        findings=findings,
        results=results,
        tally=tally,
        kinds=Counter(finding.kind for finding in findings).most_common(),
        most_in_full=MOST_IN_FULL,
        version=__version__,
        width=_WIDTH,
        wording=wording,
        fingerprint=fingerprint,
        fold=fold,
        short_name=short_name,
        lines_around=lines_around,
        location_in=location_in,
        picture_of=_picture_of,
    )


def _picture_of(finding: Finding, region: Region) -> Picture:
    start = (region.begin if finding.address is None else finding.address) - region.begin
    end = start + ((finding.size or 1) if finding.access in ("read", "write") else 0)
    offsets = sorted({0, region.size, start, end})
    weights = [2 + math.log2(right - left) for left, right in pairwise(offsets)]
    scale = (_WIDTH - 2 * _ZONE_WIDTH) / (sum(weights) or 1)
    x = {
        offset: round(_ZONE_WIDTH + scale * sum(weights[:index]), 1)
        for index, offset in enumerate(offsets)
    }
    return Picture((x[0], x[region.size]), (x[start], x[end]), [(x[o], o) for o in offsets])
