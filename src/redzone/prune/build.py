"""Prunes inside a build, for the modes that use clang's own sanitizers.

UBSan's checks come from the front end, so they are pruned before the optimiser, while their shape
is plain and before they count against inlining. ASan and MSan add theirs at its end.
"""

import json
import os

from redzone.instrument import Optimise
from redzone.instrument.options import PruneOptions
from redzone.llvm import Module
from redzone.prune import CLEAN_UPS, prune
from redzone.prune.account import Account
from redzone.prune.handlers import describe_handlers

_FIRST_SIMPLIFICATION = "function(sroa,early-cse<memssa>)"


def add_checks(module: Module, optimise: Optimise, options: PruneOptions) -> Module:
    log = os.environ.get("REDZONE_PRUNE_LOG", "").strip()
    account = Account(options.policy, only_counts=True) if log else None
    is_ubsan_alone = not any(
        function.has("sanitize_address") or function.has("sanitize_memory")
        for function in module.functions()
    )
    if is_ubsan_alone and options.optimised and options.policy == "sound":
        describe_handlers(module)
        module.run_passes(_FIRST_SIMPLIFICATION)
        prune(module, options.policy, account)
        module = optimise(module)
    else:
        module = optimise(module)
        prune(module, options.policy, account)
        module.run_passes(CLEAN_UPS[options.policy])
    if account:
        with open(log, "a", encoding="ascii") as file:
            file.write(json.dumps(account.counts()) + "\n")
    return module
