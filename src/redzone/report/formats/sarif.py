"""Findings as one SARIF 2.1.0 run, within what GitHub's code scanning accepts.

Each result stands on a line of its own and carries its finding, so logs.py can read it back.
"""

import json
import os
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import quote

from redzone import __version__
from redzone.errors import printable, warn
from redzone.report import wording
from redzone.report.finding import ALIASING, RACE, UNDEFINED, Finding, Frame, Stack, location_in
from redzone.report.formats.json_lines import fields_of, present
from redzone.report.formats.line_hashes import line_hash
from redzone.report.records import Fields
from redzone.report.source import source_line

MOST_RESULTS = 25_000
LARGEST_COMPRESSED = 9_500_000  # of the 10 MB allowed, leaving room for the rules

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "%SRCROOT%"
_RESULTS = "the results go here"

# To GitHub a rule is about security only if it has a score. From 4.0 is medium, and from 7.0 high.
_CORRUPTS_MEMORY = (
    "heap-buffer-overflow", "stack-buffer-overflow", "global-buffer-overflow",
    "intra-object-overflow", "container-overflow", "use-after-free", "stack-use-after-scope",
    "stack-use-after-return", "use-after-poison", "double-free", "invalid-free", "tag-mismatch",
)  # fmt: skip
_MAY_CORRUPT_OR_CRASH = (
    "alloc-dealloc-mismatch", "new-delete-type-mismatch", "odr-violation", "param-overlap",
    "initialization-order-fiasco", "deadly-signal", "stack-overflow", "allocation-too-big",
    "use-of-uninitialized-value", "invalid-pointer-pair", "invalid-join", "invalid-size-query",
    RACE, ALIASING, UNDEFINED, "signal-unsafe-call", "mutex-misuse", "deadlock",
    "lock-order-inversion",
)  # fmt: skip
_SECURITY_SEVERITIES = dict.fromkeys(_CORRUPTS_MEMORY, "8.0")
_SECURITY_SEVERITIES |= dict.fromkeys(_MAY_CORRUPT_OR_CRASH, "5.0")


def render(findings: list[Finding]) -> str:
    kinds = sorted({finding.kind for finding in findings})
    results = [*_as_many_as_fit(json.dumps(_result(f, kinds.index(f.kind))) for f in findings)]
    notifications = []
    if left_out := len(findings) - len(results):
        message = f"{left_out} finding(s) are left out, to stay within GitHub's limits for SARIF."
        warn(f"{message} The other formats list them all.")
        notifications.append({"level": "warning", "message": {"text": message}})
    run = {
        "tool": {
            "driver": {"name": "redzone", "version": __version__, "rules": [*map(_rule, kinds)]}
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": _RESULTS,
    }
    document = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})
    before, _, after = document.rpartition(json.dumps(_RESULTS))
    return before + "[\n" + ",\n".join(results) + "\n]" + after + "\n"


def _as_many_as_fit(results: Iterator[str]) -> Iterator[str]:
    compressor, size = zlib.compressobj(1), 0
    for _, result in zip(range(MOST_RESULTS), results, strict=False):
        size += len(compressor.compress(result.encode()))
        if size > LARGEST_COMPRESSED:
            return
        yield result


def _rule(kind: str) -> Fields:
    meaning, advice = wording.KINDS.get(kind, wording.Kind(kind, ""))
    severity = _SECURITY_SEVERITIES.get(kind)
    return {
        "id": kind,
        "name": kind.title().replace("-", ""),
        "shortDescription": {"text": kind.replace("-", " ").capitalize()},
        "fullDescription": {"text": meaning},
        "help": {"text": f"{meaning} {advice}".strip()},
        "defaultConfiguration": {"level": "error"},
        "properties": {"precision": "very-high"}
        | (
            {"tags": ["reliability", "security"], "security-severity": severity}
            if severity
            else {"tags": ["reliability"], "problem.severity": "error"}
        ),
    }


def _result(finding: Finding, rule_index: int) -> Fields:
    fields, region = fields_of(finding), finding.region
    sentences = [f"{finding.kind}: {wording.what_happened(finding)}"]
    sentences += [wording.where_in_region(finding, region)] if region else []
    sentences += [wording.which_tests(finding)] if finding.tests else []
    events = wording.events_of(finding)
    flows = [_flow(title, stack) for title, stack in events if stack]
    related = [(title, location_in(stack)) for title, stack in events[1:]]
    return present(
        ruleId=finding.kind,
        ruleIndex=rule_index,
        level="error",
        message=_message(". ".join(sentences) + "."),
        locations=[_location(_annotated(finding))],
        relatedLocations=[
            {"id": number, **_location(frame), "message": _message(title)}
            for number, (title, frame) in enumerate(related, 1)
            if frame
        ],
        codeFlows=flows,
        partialFingerprints=present(
            primaryLocationLineHash=_line_hash(_annotated(finding)),
            **{f"redzone/v{fields.get('fingerprint_version', 1)}": fields["fingerprint"]},
        ),
        occurrenceCount=finding.occurrences,
        properties={"finding": fields},
    )


def _annotated(finding: Finding) -> Frame:
    """An alert shows only at a file of the repository."""
    inside = [frame for frame in finding.stack if frame.file and _relative(frame.file)]
    return location_in(tuple(inside)) or finding.location or Frame()


def _line_hash(frame: Frame) -> str:
    """Of the file as the repository has it. Without one, the uploader supplies the hash."""
    here = Path(wording.working_folder())
    file = Path(frame.file)
    if frame.file and not os.path.isfile(file):
        file = (_repository_of(here) or here) / _relative(frame.file)
    return line_hash(file, frame.line)


def _message(text: str) -> Fields:
    """In a message, brackets would make a link and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": "".join(escapes.get(c, c) for c in printable(text))}


def _flow(title: str, stack: Stack) -> Fields:
    steps = [
        {"location": _location(frame) | {"message": _message(frame.function or title)}}
        for frame in reversed(stack)
    ]
    return {"message": _message(title), "threadFlows": [{"locations": steps}]}


def _location(frame: Frame) -> Fields:
    path = frame.file or frame.module or "unknown"
    if relative := _relative(path):
        artifact = {"uri": _quoted(relative), "uriBaseId": _ROOT}
    else:
        artifact = {"uri": "file://" * os.path.isabs(path) + _quoted(path)}
    region = {"startLine": max(frame.line, 1)}
    if frame.has_column:  # ours counts bytes
        before = source_line(frame)[: frame.column - 1]
        region["startColumn"] = len(before.decode(errors="replace")) + 1 if before else frame.column
    return present(
        physicalLocation={"artifactLocation": artifact, "region": region},
        logicalLocations=[{"fullyQualifiedName": printable(frame.function), "kind": "function"}]
        * bool(frame.function),
    )


def _quoted(path: str) -> str:
    return quote(path.encode(errors="surrogatepass"))


@cache
def _relative(path: str) -> str:
    """Its path in the repository that holds it or, failing that, below the working folder."""
    file = Path(path)
    if not file.is_absolute():
        return "" if ".." in file.parts else path
    here = Path(wording.working_folder())
    root = _repository_of(here)
    if not root or root not in file.parents:
        root = _repository_of(file.parent) or (here if here != Path("/") else None)
    if root and root in file.parents:
        return str(file.relative_to(root))
    # A log from another machine names its own checkout, so look for the same file in ours.
    root = _repository_of(here) or here
    tails = ("/".join(file.parts[start:]) for start in range(1, len(file.parts)))
    is_foreign = not os.path.exists(path)
    return next((tail for tail in tails if is_foreign and os.path.isfile(root / tail)), "")


def _repository_of(folder: Path) -> Path | None:
    return next((f for f in (folder, *folder.parents) if os.path.exists(f / ".git")), None)
