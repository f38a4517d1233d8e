"""Writes the tables of docs/options.md from the runtime's own. With --check, only compares."""

import re
import sys
from pathlib import Path

from redzone.modes import MODES
from redzone.toolchain.unit import option_tables

PAGE = Path(__file__).resolve().parent.parent / "docs" / "options.md"
MARK = "<!-- scripts/options_page.py writes all that follows. -->\n"

HEADER = "| Option | Default | Greatest | Meaning |\n|---|---|---|---|\n"
COMMENT = r"((?:^// .*\n)*)"
ROW = re.compile(rf"{COMMENT}^(FLAG|NUMBER|BYTE|CHOICE|STRING|TEXT)\((.*)\)", re.MULTILINE)
IGNORED = re.compile(rf"{COMMENT}((?:^IGNORED\(.*\n)+)", re.MULTILINE)
REFUSED = re.compile(r'^REFUSED\((\w+),\s+"(.*)\."\)', re.MULTILINE)
CONSTANTS = {"true": "1", "false": "0", "RZ_UNSET": "", '""': ""}
GREATEST = {"FLAG": "1", "BYTE": "255"}


def sentence(comment: str, name: str) -> str:
    if not comment:
        sys.exit(f"The option {name} needs a comment.")
    return " ".join(line.removeprefix("// ") for line in comment.splitlines())


def row(comment: str, kind: str, fields: str) -> str:
    name, default, greatest, *_ = *fields.split(", "), GREATEST.get(kind, "")
    meaning = sentence(comment, name)
    if kind == "CHOICE":
        greatest = ""
        meaning += f" One of {fields.partition(', ')[2].replace(chr(34), '`')}"
    is_by_mode = any(f"{name}=" in mode.default_options for mode in MODES.values())
    default = "by mode" if is_by_mode else CONSTANTS.get(default, default)
    cells = f"`{name}`", default.replace('"', "`"), greatest, meaning.removesuffix(".")
    return f"| {' | '.join(cells)} |\n"


def ignored_row(comment: str, lines: str) -> str:
    names = ", ".join(f"`{name}`" for name in re.findall(r"\((\w+)\)", lines))
    return f"| {names} | {sentence(comment, names).removesuffix('.')} |\n"


tables = "".join(table.read_text() for table in option_tables())
page = PAGE.read_text().partition(MARK)[0] + MARK
for section in tables.split("// ## ")[1:]:
    title, _, text = section.partition("\n")
    if rows := ROW.findall(text):
        page += f"\n## {title}\n\n{HEADER}" + "".join(row(*each) for each in rows)
page += "\n## Accepted, with no effect\n\n| Options | Why they can hide nothing |\n|---|---|\n"
page += "".join(ignored_row(*each) for each in IGNORED.findall(tables))
page += "\n## Refused, unless 0\n\n| Option | Remedy |\n|---|---|\n"
page += "".join(f"| `{name}` | {remedy} |\n" for name, remedy in REFUSED.findall(tables))

if sys.argv[1:] != ["--check"]:
    PAGE.write_text(page)
elif page != PAGE.read_text():
    sys.exit(f"{PAGE.name} is out of date. Run: python scripts/options_page.py")
