"""Declares the runtime's symbols on first use. They are weak: see shared_library/hooks.c."""

import re

from redzone.llvm import Builder, Global, Linkage, Module, Type, Value
from redzone.modes import Mode

MAY_BE_OURS = re.compile(r"__(\w+san_|san)|(WTF)?Annotate|\w*Valgrind|ThreadSanitizer")

_INITIAL_EXEC = 3
_BEFORE_ALL_CONSTRUCTORS = 1


class Runtime:
    def __init__(self, module: Module) -> None:
        self.module = module

    def call(
        self, builder: Builder, name: str, *arguments: Value, returns: Type | None = None
    ) -> Value:
        module = self.module
        function = module.function(f"__redzone_{name}")
        if not function:
            type_ = (returns or module.void).returned_from(*(each.type for each in arguments))
            function = module.add_function(f"__redzone_{name}", type_, Linkage.EXTERNAL_WEAK)
            function.add(module.attribute("nounwind"))
        return builder.call(function, *arguments)

    def thread_local(self, name: str, type_: Type) -> Global:
        module = self.module
        variable = module.variable(f"__redzone_{name}")
        if not variable:
            variable = module.declare_variable(f"__redzone_{name}", type_, Linkage.EXTERNAL_WEAK)
            variable.set_thread_local_mode(_INITIAL_EXEC)
        return variable

    def call_when_loaded(self, name: str, *arguments: Value) -> None:
        """Before all of the module's own constructors."""
        self.module.append_to("llvm.global_ctors", self.structor(name, *arguments))

    def structor(self, name: str, *arguments: Value, key: Global | None = None) -> Value:
        """An entry for the constructors or destructors. It joins the comdat of `key`, if given."""
        module, builder = self.module, Builder(self.module)
        type_ = module.void.returned_from()
        function = module.add_function(f"redzone.{name}", type_, Linkage.INTERNAL)
        function.add(module.attribute("nounwind"))
        if key:
            function.set_comdat(module.comdat(key.name))
        self.call(builder.at_end(module.add_block(function)), name, *arguments)
        builder.return_()
        priority = module.constant(module.i32, _BEFORE_ALL_CONSTRUCTORS)
        return module.struct(priority, function, key or module.null)

    def require(self, marker: str) -> None:
        """Name a symbol that only the mode's runtime has, so that a link without that fails."""
        module = self.module
        if module.variable(marker):  # the pass's own tables name it
            return
        symbol = module.declare_variable(marker, module.i8, Linkage.EXTERNAL)
        reference = module.define_variable("redzone.runtime", symbol, is_constant=True)
        module.append_to("llvm.used", reference)
        module.variable("llvm.used").set_section("llvm.metadata")

    def weaken(self, mode: Mode) -> None:
        """The same for what the program and clang's own checks use of it."""
        symbols = (*self.module.functions(), *self.module.variables())
        if candidates := [s for s in symbols if s.is_declaration and MAY_BE_OURS.match(s.name)]:
            from redzone.instrument.interface import interface_of  # noqa: PLC0415 - seldom needed

            interface = interface_of(mode)
            for symbol in candidates:
                if symbol.name in interface and symbol.is_used:
                    symbol.set_linkage(Linkage.EXTERNAL_WEAK)
        # The code generator names a weak symbol even if it drops every use, and then gives it no
        # type. GNU ld refuses to match that with a thread-local definition.
        for variable in self.module.variables():
            if variable.linkage == Linkage.EXTERNAL_WEAK and variable.thread_local_mode:
                name = variable.name
                self.module.append_assembly(f'.weak "{name}"\n.type "{name}", %tls_object')
