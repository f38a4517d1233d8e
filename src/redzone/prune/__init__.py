"""Makes the checks of clang's own sanitizers cheaper. The program's first report stays the same.

checks.py -> conditions.py (UBSan, MSan), addresses.py (ASan) -> wide.py, copies.py -> removal.py
"""

from redzone.analysis.effects import nofree_nosync_functions
from redzone.analysis.graph import Graph
from redzone.analysis.numbering import Numbering
from redzone.analysis.steps import Body
from redzone.llvm import Builder, Function, Module, Value
from redzone.prune import copies, desan, mapping, wide
from redzone.prune.account import Account
from redzone.prune.addresses import Tests
from redzone.prune.checks import ASAN, Check, recognise, sight_checks
from redzone.prune.conditions import drop_implied
from redzone.prune.handlers import describe_handlers
from redzone.prune.removal import remove
from redzone.prune.variables import subjects_of

CLEAN_UPS = {
    "sound": "function(simplifycfg,jump-threading,instsimplify),globaldce",
    "desan": "function(simplifycfg,early-cse),globaldce",
}


def is_instrumented(module: Module) -> bool:
    starts = (module.function(f"__{sanitizer}_init") for sanitizer in ("asan", "msan"))
    return any(starts) or bool(sight_checks(module))


def prune(module: Module, policy: str, account: Account | None = None) -> None:
    """The policy's clean-up, or another pipeline, should follow."""
    builder, sighted, is_sound = Builder(module), sight_checks(module), policy == "sound"
    bodies: dict[Function, Body] = {}
    if is_sound and any(c.sanitizer == ASAN for checks in sighted.values() for c in checks):
        names = module.names()
        defined = (function for function in module.functions() if not function.is_declaration)
        bodies = {function: Body(module, function, names, sees_all=True) for function in defined}
    nofree_nosync = nofree_nosync_functions(module, [*bodies.values()])
    if is_sound:
        describe_handlers(module)

    for function, calls in sighted.items():
        body = bodies.pop(function, None)
        graph = body.graph if body else Graph(function)
        checks = recognise(graph, calls)
        subjects = subjects_of(checks) if account or not is_sound else []
        if account:
            account.open(module, function, graph, dict(zip(checks, subjects, strict=True)))
        orphans: list[Value] = []
        if is_sound:
            numbering = Numbering(module, function, graph)
            orphans = drop_implied(builder, graph, numbering, checks)
            if body:
                _prune_asan(builder, Tests(body, numbering, checks, nofree_nosync), checks)
        else:
            desan.drop_later_reads(checks, subjects)
        remove(builder, [check for check in checks if check.fate.action == "removed"], orphans)

    if is_sound and module.function("__msan_init"):
        copies.inline_msan_copies(builder)
        for function in module.functions():
            if not function.is_declaration and not function.has("optnone"):
                mapping.share_mappings(builder, function)
    if is_sound and module.function("__asan_init"):
        module.run_passes("always-inline")


def _prune_asan(builder: Builder, tests: Tests, checks: list[Check]) -> None:
    wide.merge_checks(builder, tests, tests.drop_repeats())
    if not builder.module.variable("__asan_shadow_memory_dynamic_address"):
        copies.inline_asan_copies(builder, checks)
