"""The results as CSV and as Markdown."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from redzone.errors import printable
from redzone.evaluate.rows import FIELDS, Row, number, ratios_of, summaries
from redzone.evaluate.steps import SCHEMA


def as_csv(rows: list[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["schema", *FIELDS])
    writer.writerows([SCHEMA, *(_cell(row[field]) for field in FIELDS)] for row in rows)
    return text.getvalue()


def _cell(value: str | float | None) -> object:
    if isinstance(value, str):  # a spreadsheet would run a formula
        return "'" * value.startswith(("=", "+", "-", "@")) + printable(value)
    return round(value, 4) if isinstance(value, float) else value


def as_markdown(rows: list[Row]) -> str:
    counted = [row for row in rows if row["counted"] == "yes"]
    others = [row for row in rows if row["counted"] != "yes"]
    lines = [
        "# Evaluation", "",
        "A is the native build, B the stock sanitizer's, and C the column's. Times are medians of",
        "CPU time, but for the fastest run and its cut. Costs are ratios to A, as B / C. Checks",
        "are split as READ / WRITE / UNKNOWN.",
        "",
        "## Summary", "", *summary_table(rows), "",
        "## Projects", "", *_table(map(_project_cells, counted)),
    ]  # fmt: skip
    if others:
        cells = (_names(row) | {"Reason": _text(row["reason"]), **_bugs(row)} for row in others)
        lines += "", "## Not counted", "", *_table(cells)
    return "\n".join(lines) + "\n"


def summary_table(rows: list[Row]) -> list[str]:
    return [*_table(map(_summary_cells, summaries(rows)))] or ["No row counts."]


def _summary_cells(summary: Row) -> dict[str, str]:
    return {
        "Group": _text(summary["group"]),
        **_names(summary),
        "Projects": str(summary["projects"]),
        **_figures(summary, summary),
        "Median cut": _percent(summary["median_cut"]),
    }


def _project_cells(row: Row) -> dict[str, str]:
    spreads = " / ".join(_percent(row[f"spread_{side}"]) for side in "ABC")
    return {
        **_names(row),
        "A": f"{row['seconds_A']:.2f} s",
        **_figures(row, ratios_of([row])),
        "Spread": spreads,
        **_bugs(row),
    }


def _names(row: Row) -> dict[str, str]:
    return {key.title(): _text(row[key]) for key in ("project", "column", "level") if key in row}


def _bugs(row: Row) -> dict[str, str]:
    return {
        "Same first report": _text(row["same_first_report"]),
        "Same bugs": _text(row["same_bugs"]),
    }


def _figures(row: Row, ratios: Row) -> dict[str, str]:
    def pair(cost: str) -> str:
        both = [ratios[f"{cost}_{side}"] for side in "BC"]
        return " / ".join(f"{ratio:.2f}x" for ratio in both) if all(both) else ""

    def checks(what: str) -> str:
        if row.get(what) is None:
            return ""
        split = (f"{number(row, f'{what}_{use}'):.0f}" for use in ("READ", "WRITE", "UNKNOWN"))
        return f"{number(row, what):.0f} ({' / '.join(split)})"

    return {
        "(B-A)/A": _percent(row["stock_overhead"]),
        "(C-A)/A": _percent(row["our_overhead"]),
        "(B-C)/(B-A)": _percent(row["overhead_cut"]),
        "Fastest": pair("fastest"),
        "Its cut": _percent(row["fastest_cut"]),
        "Memory": pair("mib"),
        "Size": pair("bytes"),
        "Compile": pair("compile_seconds"),
        "Inserted": checks("inserted"),
        "Removed": checks("removed"),
    }


def _percent(share: object) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else ""


def _text(value: object) -> str:
    return re.sub(r"[][\\`*_<>|&$~]", r"\\\g<0>", printable(str(value or "")))


def _table(rows: Iterable[dict[str, str]]) -> Iterator[str]:
    """Without the columns that are empty."""
    listed = [*rows]
    titles = [title for title in next(iter(listed), ()) if any(row[title] for row in listed)]
    widths = {title: max(len(title), *(len(row[title]) for row in listed)) for title in titles}
    rule = {title: "-" * width for title, width in widths.items()}
    for row in [dict(zip(titles, titles, strict=True)), rule, *listed] if listed else ():
        yield "| " + " | ".join(row[title].ljust(widths[title]) for title in titles) + " |"
