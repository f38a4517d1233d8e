"""Type mode: memory has a shadow of types, and each access is compared with it.

The optimiser would turn a pun into a register move, so markers go in before it runs.
"""

from redzone.analysis.steps import Body
from redzone.instrument import Optimise
from redzone.instrument.functions import changeable_functions, checked_functions
from redzone.instrument.markers import optimise_around
from redzone.instrument.options import TypeOptions
from redzone.instrument.runtime import Runtime
from redzone.instrument.type import accesses, globals, settle, variables
from redzone.instrument.type.events import Markers, Verb
from redzone.instrument.type.layouts import Layouts
from redzone.instrument.type.lowering import Lowering
from redzone.instrument.type.tables import Tables
from redzone.instrument.type.tags import Tags
from redzone.instrument.type.unchecked import track_unchecked_calls
from redzone.llvm import Builder, Module
from redzone.modes import TYPE

_MARK = TYPE.mark


def add_checks(module: Module, optimise: Optimise, options: TypeOptions) -> Module:
    markers = Markers()
    typed_globals = _mark(module, markers, options)

    def drop_settled(optimised: Module) -> int:
        settled = settle.needless(optimised, markers.events_in(optimised), optimised.names())
        for event in settled:
            event.before.erase()
        return len(settled)

    if options.optimised and options.optimise_checks:
        module = optimise_around(module, optimise, drop_settled)
    else:
        module = optimise(module)

    runtime, tables = Runtime(module), Tables(module)
    track_unchecked_calls(runtime)
    lowering = Lowering(runtime, tables)
    for event in markers.events_in(module):
        lowering.lower(event)
    for marker in filter(None, (module.function(verb.marker) for verb in Verb)):
        marker.delete()
    globals.register(runtime, tables, typed_globals)
    if options.relaxed_aliasing:
        source = module.define_text("redzone.source", module.source_name)
        runtime.call_when_loaded("type_unchecked", source)
    return module


def _mark(module: Module, markers: Markers, options: TypeOptions) -> list[globals.Variable]:
    names, builder, tags = module.names(), Builder(module), Tags(module)
    checked = set() if options.relaxed_aliasing else set(checked_functions(module, _MARK))
    bodies = [Body(module, function, names) for function in changeable_functions(module)]
    layouts = Layouts(module, is_cxx=options.is_cxx)
    direct = [
        [*accesses.of_loads_and_stores(body, tags if body.function in checked else None, layouts)]
        for body in bodies
    ]
    tbaa = module.metadata_kind("tbaa"), module.metadata_kind("tbaa.struct")
    for body, own in zip(bodies, direct, strict=True):
        known = layouts if body.function in checked else None
        # Of two events before one instruction, that of the instruction itself must be the later.
        # In C++ a copy makes whatever objects the program needs.
        events = [
            *accesses.of_copies(builder, body, None if options.is_cxx else known),
            *variables.of_locals(builder, body, known),
            *variables.of_placements(body),
            *own,
        ]
        needless = settle.needless(module, events, names) if options.optimise_checks else set()
        for event in events:
            if event not in needless:
                markers.add(builder, event)
        # A program with a violation then behaves as it does at -O0.
        for access in body.accesses:
            for kind in tbaa:
                access.instruction.set_metadata(kind, None)
        body.function.remove(_MARK)
    return [] if options.relaxed_aliasing else globals.describe(module, tags, layouts)
