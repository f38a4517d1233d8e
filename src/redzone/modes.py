"""The table of modes, and of the policies by which clang's own checks are pruned."""

from typing import NamedTuple

from redzone.errors import RedzoneError

MACHINES = X86_64, AARCH64 = "x86_64", "aarch64"


class Mode(NamedTuple):
    name: str
    finds: str
    sanitizers: str  # clang's names for it, which also turn on the front end's support
    passes: str  # the module with its `add_checks` function
    runtime: str  # its own folder in `runtime/`
    shared_sources: tuple[str, ...]  # globs for what else it needs from there
    optimiser_options: tuple[str, ...] = ()  # LLVM's own
    front_end_flags: tuple[str, ...] = ()
    dropped_flags: tuple[str, ...] = ()  # the user's, which would undo those
    oldest_clang: int = 19
    machines: tuple[str, ...] = (X86_64,)
    stock_flags: tuple[str, ...] = ()  # what clang's own needs beside -fsanitize
    not_for_d: str = ""  # why not
    mark: str = ""  # the attribute of the functions that its pass checks

    @property
    def is_clangs(self) -> bool:
        """Whether the checks and the runtime are clang's own."""
        return self.runtime == "clang"

    @property
    def clangs_tool(self) -> str:
        """The name under which clang's counterpart reports."""
        first = self.sanitizers.partition(",")[0] or "address"
        names = {"hwaddress": "HWAddress", "memtag": "HWAddress", "undefined": "UndefinedBehavior"}
        return f"{names.get(first, first.capitalize())}Sanitizer"

    @property
    def has_pass(self) -> bool:
        """Whether it adds checks of our own, which need the runtime."""
        return self.passes.startswith("redzone.instrument")

    @property
    def marker(self) -> str:
        """The symbol by which a link tells an object's mode."""
        return f"__redzone_{self.name.partition('+')[0].replace('-', '_')}_v1"


_WITHOUT_HEAP = ("core/*.c", "findings/*.c", "undefined/*.c")
_FOR_D = "d/*.c"
_WITH_HEAP = (*_WITHOUT_HEAP, "heap/*.c", "libc/*.c")
_UNGUARDED = ("optional/mappings.c", "optional/unguarded.c")
_LEAVING_FRAMES = ("optional/nonlocal.c", "optional/vfork.c")
_WITH_TAGS = ("tagging/*.c", "optional/mappings.c", "optional/unguarded.c")
_SMALLEST = (
    *(f"core/{name}.c" for name in ("faults", "modules", "options", "system")),
    *(f"findings/{name}.c" for name in ("record", "reporter")),
    "optional/plain_memory.c",
)
_ONLY_CLANGS = "UBSan's checks come from clang's front end"
_KEEP_SCOPES = ("-Xclang", "-fsanitize-address-use-after-scope")  # even at -O0
_KEEP_NAMES = "-fno-discard-value-names"  # so that reports can name locals and members

ADDRESS = Mode(
    name="address",
    finds="overflows, use after free, scope or return, bad frees, leaks",
    sanitizers="address",
    passes="redzone.instrument.address",
    runtime="address",
    shared_sources=(*_WITH_HEAP, "optional/mappings.c", *_LEAVING_FRAMES, _FOR_D),
    machines=MACHINES,
    mark="sanitize_address",
)
ADDRESS_AND_UNDEFINED = ADDRESS._replace(
    name="address+ubsan",
    finds="the same, and the undefined behaviour that clang's UBSan checks for",
    sanitizers="address,undefined",
    not_for_d=_ONLY_CLANGS,
)
RACE = Mode(
    name="race",
    finds="data races",
    sanitizers="thread",
    passes="redzone.instrument.race",
    runtime="race",
    shared_sources=(*_WITH_HEAP, *_UNGUARDED, _FOR_D),
    mark="sanitize_thread",
    front_end_flags=(_KEEP_NAMES,),
    # A vector loop that needs every other element would read those between, and race on them.
    optimiser_options=("-enable-interleaved-mem-accesses=false",),
)
TAG = Mode(
    name="tag",
    finds="memory errors, by pointer tags",
    sanitizers="hwaddress",
    passes="redzone.instrument.tag",
    runtime="tag",
    shared_sources=(*_WITH_HEAP, *_WITH_TAGS, _FOR_D),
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
    mark="sanitize_memtag",
    shared_sources=(*_WITHOUT_HEAP, "heap/*.c", *_WITH_TAGS),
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
    shared_sources=(
        *_SMALLEST,
        "core/index.c",
        "core/real.c",
        "core/trace.c",
        "core/unwind_rules.c",
        _FOR_D,
    ),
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
    shared_sources=(*_WITHOUT_HEAP, _FOR_D),
    oldest_clang=20,
)
TYPE = Mode(
    name="type",
    finds="strict-aliasing violations",
    sanitizers="type",
    passes="redzone.instrument.type",
    runtime="type",
    mark="sanitize_type",
    shared_sources=(*_WITH_HEAP, *_UNGUARDED, *_LEAVING_FRAMES),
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
    shared_sources=_SMALLEST,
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
        ADDRESS_AND_UNDEFINED,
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
