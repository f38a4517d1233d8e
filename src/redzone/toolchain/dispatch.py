"""Connects the events of runtime/events.h to the listeners that a mode's sources define.

void race_on_release(uint64_t key) {...}    ->    void rz_on_release(uint64_t key) {
                                                    race_on_release(key);
                                                  }
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

_EVENT = re.compile(r"^RZ_(EVENT|ANY|ALL|FOLD)(?:\((.*?)\))?\s+(rz_\w+)\(([^;]*)\);", re.MULTILINE)
_PARAMETER_NAME = re.compile(r"(\w+)(?:,|$)")
_INLINED = "__attribute__((always_inline))"


class _Event(NamedTuple):
    kind: str
    folded_type: str
    name: str
    parameters: str


class Dispatch:
    def __init__(self, events_header: str, code_by_part: Mapping[str, str]) -> None:
        """The parts are in the order in which they are to hear an event."""
        self._events = [_Event(*found) for found in _EVENT.findall(events_header)]
        self._listeners: dict[str, list[str]] = {event.name: [] for event in self._events}
        for part, code in code_by_part.items():
            definition = rf"\b({part}_(on|answer)_(\w+))\([^;{{}}()]*\)\s*\{{"
            for listener, verb, subject in re.findall(definition, code):
                event = f"rz_{verb.replace('answer', 'ask')}_{subject}"
                if event not in self._listeners:
                    raise ValueError(f"{listener} listens to {event}, which events.h lacks")
                self._listeners[event].append(listener)

    def is_heard(self, event: str) -> bool:
        return bool(self._listeners[event])

    def constants(self) -> dict[str, int]:
        return {f"{event}_IS_HEARD": self.is_heard(event) for event in self._listeners}

    def declarations(self) -> Iterator[str]:
        """Before the sources, so that a listener of the wrong type does not compile."""
        for event, listeners in self._listeners.items():
            yield from (f"__typeof__({event}) {listener};" for listener in listeners)

    def definitions(self) -> Iterator[str]:
        return map(self._define_event, self._events)

    def _define_event(self, event: _Event) -> str:
        names = [name for name in _PARAMETER_NAME.findall(event.parameters) if name != "void"]
        calls = [f"{listener}({', '.join(names)})" for listener in self._listeners[event.name]]
        match event.kind:
            case "ANY":
                result, body = "bool", [f"return {' || '.join([*calls, 'false'])}"]
            case "ALL":
                result, body = "bool", [f"return {' && '.join([*calls, 'true'])}"]
            case "FOLD":
                folds = (f"{names[-1]} = {call}" for call in calls)
                result, body = event.folded_type, [*folds, f"return {names[-1]}"]
            case _:
                result, body = "void", calls
        statements = "".join(f"  {each};\n" for each in (*(f"(void){n}" for n in names), *body))
        return f"{_INLINED} {result} {event.name}({event.parameters}) {{\n{statements}}}"
