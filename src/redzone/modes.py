"""The table of modes, and of the policies by which clang's own checks are pruned."""

import re
from typing import NamedTuple

from redzone.errors import RedzoneError

MACHINES = X86_64, AARCH64 = "x86_64", "aarch64"


class Heap(NamedTuple):
    """The parameters of our heap, which the runtime knows as RZ_HEAP_RED_ZONES and so on."""

    red_zones: bool = False  # wide gaps between blocks, and a pattern in new ones
    quarantine: bool = False  # a freed block is reused only once nothing points to it
    compact: bool = False  # it saves memory before time
    aliases: int = 1  # how often it is mapped, on a processor that cannot ignore a pointer's tag
    traces_frees: bool = True


class Mode(NamedTuple):
    name: str
    finds: str
    sanitizers: str  # clang's names for it, which also turn on the front end's support
    passes: str  # the module with its `add_checks` function
    runtime: str  # the name of its runtime, which modes may share
    checkers: tuple[str, ...]  # folders of `runtime/checkers`, in the order in which they listen
    heap: Heap | None = None  # without one, the program keeps its allocator
    keeps_contexts: bool = False  # its code keeps a hash of its stack: see instrument/contexts.py
    marks_headers: bool = False  # so that the runtime can tell all of its code from a library's
    status: int = 1  # after findings
    default_options: str = ""  # where they differ from the tables'
    shares_only: tuple[str, ...] = ()  # for a runtime that needs no more than these shared files
    optimiser_options: tuple[str, ...] = ()  # LLVM's own
    front_end_flags: tuple[str, ...] = ()
    dropped_flags: tuple[str, ...] = ()  # the user's, which would undo those
    oldest_clang: int = 19
    machines: tuple[str, ...] = (X86_64,)
    stock_flags: tuple[str, ...] = ()  # what clang's own needs beside -fsanitize
    not_for_d: str = ""  # why not
    mark: str = ""  # the attributes of the functions that its pass checks

    @property
    def is_clangs(self) -> bool:
        """Whether the checks and the runtime are clang's own."""
        return self.runtime == "clang"

    @property
    def replaces_msan(self) -> bool:
        """Whether a pass of ours does the work of `-fsanitize=memory`."""
        return "memory" in self.sanitizers.split(",") and not self.is_clangs

    @property
    def clangs_tool(self) -> str:
        """The name under which clang's counterpart reports."""
        first = self.sanitizers.partition(",")[0] or "address"
        names = {"hwaddress": "HWAddress", "memtag": "HWAddress", "undefined": "UndefinedBehavior"}
        return f"{names.get(first, first.capitalize())}Sanitizer"

    @property
    def stock_sanitizers(self) -> str:
        """The nearest that clang has, whose ASan and MSan cannot share a program."""
        return self.sanitizers.replace("address,memory", "address")

    @property
    def has_pass(self) -> bool:
        """Whether it adds checks of our own, which need the runtime."""
        return bool(self.passes) and not self.is_clangs

    @property
    def has_whole_runtime(self) -> bool:
        """Whether it follows the program's threads, and has UBSan's handlers."""
        return not self.shares_only

    @property
    def marker(self) -> str:
        """The symbol by which a link tells an object's mode."""
        return f"__redzone_{re.sub('[+-]', '_', self.name.removesuffix('+ubsan'))}_v1"


_FOR_REPORTS = (
    "arena", "demangle", "handover", "images", "json", "libraries", "output", "own_stack_*",
    "plain*", "record", "reporter*", "rules", "suppressions", "symbols", "tests",
)  # fmt: skip
_FOR_RECORDS = (
    *(f"base/{name}" for name in ("faults", "option*", "restart", "space", "system")),
    "process/modules",
    *(f"findings/{name}" for name in _FOR_REPORTS),
)
_FOR_GUARD = (
    "base/index",
    "base/real",
    "process/trace",
    "process/unwind_rules",
    "process/deep_binding",
    "d/*",
)
_ANY_RELEASE = "alloc_dealloc_mismatch=0:new_delete_type_mismatch=0"
_ONLY_CLANGS = "UBSan's checks come from clang's front end"
_KEEP_SCOPES = ("-Xclang", "-fsanitize-address-use-after-scope")  # even at -O0
_KEEP_NAMES = "-fno-discard-value-names"  # so that reports can name locals and members
# Or the optimiser would take every argument to be initialised, and branch on it early.
_COPYING_IS_NO_USE = (
    "-Xclang", "-no-enable-noundef-analysis", "-Xclang", "-fno-sanitize-memory-param-retval",
)  # fmt: skip

ADDRESS = Mode(
    name="address",
    finds="overflows, use after free, scope or return, bad frees, leaks",
    sanitizers="address",
    passes="redzone.instrument.address",
    runtime="address",
    checkers=("address", "leaks", "syscalls", "undefined"),
    heap=Heap(red_zones=True, quarantine=True),
    machines=MACHINES,
    mark="sanitize_address",
)
UNINIT = Mode(
    name="uninit",
    finds="uses of uninitialised values",
    sanitizers="memory",
    passes="redzone.instrument.uninit",
    runtime="uninit",
    checkers=("uninit", "syscalls", "undefined"),
    heap=Heap(traces_frees=False),
    marks_headers=True,
    default_options=_ANY_RELEASE,
    mark="sanitize_memory",
    front_end_flags=(_KEEP_NAMES, *_COPYING_IS_NO_USE),
    not_for_d="D initialises its variables",
)
ADDRESS_AND_UNINIT = ADDRESS._replace(
    name="address+uninit",
    finds="what modes address and uninit do",
    sanitizers="address,memory",
    passes="redzone.instrument.uninit.with_address",
    runtime="address+uninit",
    checkers=("address", "uninit", "leaks", "syscalls", "undefined"),
    marks_headers=True,
    machines=UNINIT.machines,
    mark=f"{ADDRESS.mark} {UNINIT.mark}",
    front_end_flags=UNINIT.front_end_flags,
    not_for_d=UNINIT.not_for_d,
)
WITH_UNDEFINED = [
    mode._replace(
        name=f"{mode.name}+ubsan",
        finds=f"what mode {mode.name} does, and the undefined behaviour that UBSan checks for",
        sanitizers=f"{mode.sanitizers},undefined",
        not_for_d=_ONLY_CLANGS,
    )
    for mode in (ADDRESS, UNINIT, ADDRESS_AND_UNINIT)
]
LEAK = Mode(
    name="leak",
    finds="leaks alone, with no checks in the code",
    sanitizers="leak",
    passes="",
    runtime="leak",
    checkers=("leaks", "undefined"),
    heap=Heap(traces_frees=False),
    status=23,
    default_options=_ANY_RELEASE,
    machines=MACHINES,
    not_for_d="LDC has no such mode, and mode address finds leaks too",
)
RACE = Mode(
    name="race",
    finds="data races, deadlocks and other misuse of threads",
    sanitizers="thread",
    passes="redzone.instrument.race",
    runtime="race",
    checkers=(
        "descriptors", "statics", "race", "mutexes", "deadlock", "thread_leaks", "handlers",
        "syscalls", "undefined",
    ),
    heap=Heap(),
    keeps_contexts=True,
    marks_headers=True,
    status=66,
    default_options=f"halt_on_error=0:{_ANY_RELEASE}",
    mark="sanitize_thread",
    front_end_flags=(_KEEP_NAMES,),
    # A vector loop that needs every other element would read those between, and race on them.
    optimiser_options=("-enable-interleaved-mem-accesses=false",),
)  # fmt: skip
TAG = Mode(
    name="tag",
    finds="memory errors, by pointer tags",
    sanitizers="hwaddress",
    passes="redzone.instrument.tag",
    runtime="tag",
    checkers=("tags", "tags/software", "leaks", "undefined"),
    heap=Heap(compact=True, aliases=16),
    status=99,
    default_options="detect_leaks=0",
    mark="sanitize_hwaddress",
    front_end_flags=(_KEEP_NAMES,),
    machines=MACHINES,
    stock_flags=("-fsanitize-hwaddress-experimental-aliasing",),
)
MTE = Mode(
    name="mte",
    finds="memory errors, by Arm's Memory Tagging Extension",
    sanitizers="memtag",
    passes="redzone.instrument.tag.mte",
    runtime="mte",
    checkers=("tags", "tags/mte", "undefined"),
    heap=Heap(compact=True),
    status=99,
    mark="sanitize_memtag",
    # clang's driver has this only for Android. A cancelled thread needs exceptions to untag.
    front_end_flags=(
        _KEEP_NAMES, *_KEEP_SCOPES, "-Xclang", "-fsanitize=memtag-stack", "-fexceptions"
    ),
    machines=(AARCH64,),
    not_for_d="the collector would fault on the tags of the stacks that it scans",
)  # fmt: skip
GUARD = Mode(
    name="guard",
    finds="heap errors in sampled blocks, in production",
    sanitizers="",
    passes="",
    runtime="guard",
    checkers=("guard",),
    shares_only=(*_FOR_RECORDS, *_FOR_GUARD),
    # The mode's marker, as a note that changes no code.
    front_end_flags=("-Xclang", "-record-command-line", "-Xclang", "__redzone_guard_v1"),
    machines=MACHINES,
)
REALTIME = Mode(
    name="realtime",
    finds="calls that may block, in real-time code",
    sanitizers="realtime",
    passes="redzone.instrument.realtime",
    runtime="realtime",
    checkers=("realtime", "undefined"),
    status=43,
    oldest_clang=20,
)
TYPE = Mode(
    name="type",
    finds="strict-aliasing violations",
    sanitizers="type",
    passes="redzone.instrument.type",
    runtime="type",
    checkers=("type", "undefined"),
    heap=Heap(),
    status=44,
    default_options=f"halt_on_error=0:{_ANY_RELEASE}",
    mark="sanitize_type",
    front_end_flags=(_KEEP_NAMES, *_KEEP_SCOPES, "-fcheck-new"),  # which shows a placement new
    dropped_flags=("-fdiscard-value-names", "-fno-check-new"),
    oldest_clang=20,
    not_for_d="LDC assumes no strict aliasing, so no D program can violate it",
)
CLANG_ASAN = Mode(
    name="clang-asan",
    finds="what clang's ASan does, with its checks pruned",
    sanitizers="address",
    passes="redzone.prune.build",
    runtime="clang",
    checkers=("relay",),
    shares_only=_FOR_RECORDS,
    not_for_d="clang's ASan is blind to the collected heap, which mode address covers",
)
UBSAN = CLANG_ASAN._replace(
    name="ubsan",
    finds="undefined behaviour, by clang's checks, pruned",
    sanitizers="undefined",
    not_for_d=_ONLY_CLANGS,
)
MSAN = CLANG_ASAN._replace(
    name="msan",
    finds="uninitialised values, by clang's checks, pruned",
    sanitizers="memory",
    not_for_d="it needs all code checked, and D's own libraries are not",
)

MODES = {
    mode.name: mode
    for mode in [
        ADDRESS,
        UNINIT,
        ADDRESS_AND_UNINIT,
        *WITH_UNDEFINED,
        LEAK,
        RACE,
        TAG,
        MTE,
        GUARD,
        REALTIME,
        TYPE,
        CLANG_ASAN,
        UBSAN,
        MSAN,
    ]
}
DEFAULT = ADDRESS

POLICIES = {"sound": "sound", "desan": "desan (lossy)"}  # as each is shown


def mode_named(name: str) -> Mode:
    try:
        return MODES[name.strip().lower()]
    except KeyError:
        raise RedzoneError(f"there is no mode {name!r}. Choose from: {', '.join(MODES)}.") from None


def policy_named(name: str) -> str:
    if (policy := name.strip().lower()) not in POLICIES:
        choices = ", ".join(POLICIES.values())
        raise RedzoneError(f"there is no policy {name!r}. Choose from: {choices}.")
    return policy
