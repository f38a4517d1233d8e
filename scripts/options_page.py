"""Writes the tables of docs/options.md from the runtime's own. With --check, only compares."""

import re
import sys
from pathlib import Path

from redzone.modes import MODES
from redzone.toolchain.unit import option_tables

PAGE = Path(__file__).resolve().parent.parent / "docs" / "options.md"
MARK = "<!-- scripts/options_page.py writes all that follows. -->\n"

HEADER = "| Option | Default | Greatest | Meaning |\n|---|---|---|---|\n"
ROW = re.compile(r"((?:^// .*\n)*)^(FLAG|NUMBER|CHOICE|TEXT)\((.*)\)", re.MULTILINE)
CONSTANTS = {"true": "1", "false": "0", "RZ_UNSET": "", '""': ""}


def row(comment: str, kind: str, fields: str) -> str:
    name, default, greatest, *_ = *fields.split(", "), "1" if kind == "FLAG" else ""
    if not (meaning := " ".join(line.removeprefix("// ") for line in comment.splitlines())):
        sys.exit(f"The option {name} needs a comment.")
    if kind == "CHOICE":
        greatest, meaning = (
            "",
            f"{meaning} One of {fields.partition(', ')[2].replace(chr(34), '`')}",
        )
    is_by_mode = any(f"{name}=" in mode.default_options for mode in MODES.values())
    default = "by mode" if is_by_mode else CONSTANTS.get(default, default)
    cells = f"`{name}`", default.replace('"', "`"), greatest, meaning.removesuffix(".")
    return f"| {' | '.join(cells)} |\n"


page = PAGE.read_text().partition(MARK)[0] + MARK
for section in "".join(table.read_text() for table in option_tables()).split("// ## ")[1:]:
    title, _, rows = section.partition("\n")
    page += f"\n## {title}\n\n{HEADER}" + "".join(row(*each) for each in ROW.findall(rows))
if sys.argv[1:] != ["--check"]:
    PAGE.write_text(page)
elif page != PAGE.read_text():
    sys.exit(f"{PAGE.name} is out of date. Run: python scripts/options_page.py")
