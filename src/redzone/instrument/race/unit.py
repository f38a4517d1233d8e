"""What the pass knows of the whole module."""

from redzone.analysis.escapes import Escapes
from redzone.instrument.options import RaceOptions
from redzone.instrument.race.x86_64 import Assembly
from redzone.instrument.runtime import Runtime
from redzone.llvm import Builder, Function


class Unit:
    def __init__(
        self, runtime: Runtime, options: RaceOptions, nofree_nosync: set[Function], escapes: Escapes
    ) -> None:
        self.module = runtime.module
        self.runtime = runtime
        self.options = options
        self.nofree_nosync = nofree_nosync
        self.escapes = escapes
        self.builder = Builder(self.module)
        self.assembly = Assembly(self.builder, runtime)
