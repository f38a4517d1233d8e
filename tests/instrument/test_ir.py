"""Each pass turns each .ll file of these folders into the .out file beside it."""

from support import TESTS
from support.ir import assert_output, each_input, unoptimised

from redzone import modes
from redzone.instrument import address, allocators, d, lto, own_code, race, realtime, tag, uninit
from redzone.instrument import type as type_
from redzone.instrument.options import (
    AddressOptions,
    RaceOptions,
    RealtimeOptions,
    TagOptions,
    TypeOptions,
    UninitOptions,
)
from redzone.instrument.tag import mte


def checking(package, record):
    return lambda module, **options: package.add_checks(module, unoptimised, record(**options))


def prepare_d(module, mode):
    d.prepare(module, modes.mode_named(mode), lambda function: False, has_druntime=True)


PASSES = {
    "address": checking(address, AddressOptions),
    "uninit": checking(uninit, UninitOptions),
    "race": checking(race, RaceOptions),
    "tag": checking(tag, TagOptions),
    "mte": checking(mte, lambda: None),
    "realtime": checking(realtime, RealtimeOptions),
    "type": checking(type_, TypeOptions),
    "own_code": lambda module, folders: own_code.mark_own_functions(module, tuple(folders)),
    "lto": lto.keep_library_calls,
    "allocators": allocators.keep_heap_operations,
    "d": prepare_d,
}


@each_input(TESTS / "instrument")
def test_output(path, pytestconfig):
    assert_output(path, PASSES, regenerates=pytestconfig.getoption("regenerate"))
