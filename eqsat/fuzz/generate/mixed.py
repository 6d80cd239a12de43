"""Programs that mix tensors and memrefs: statements, globals, calls, regions and blocks."""

from collections.abc import Callable

from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import (
    BOOL,
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
    format_types,
)
from eqsat.fuzz.generate.memory import BackedTensor, MemoryBuilder, Memref

_SHAPES = ((4,), (3,), (2, 3), (3, 2), (8,), ())
_MAX_DEPTH = 3


def create_mixed_program(builder: Builder) -> list[GeneratedValue]:
    """Write the body of a function, and return its results."""
    choices = builder.choices
    shape = choices.choose("shape", _SHAPES)
    is_dynamic = bool(builder.dynamic_probability) and choices.choose_bool("dynamic_shape", 0.6)
    element = choices.choose("element", ("f32", "i32"))
    type_ = ConcreteType(element, True).with_shape((size, is_dynamic and not axis) for axis, size in enumerate(shape))
    program = _MixedBuilder(builder, type_)
    for _ in range(choices.choose("memref_count", (1, 2, 1, 2, 0))):
        program.add_root(builder.add_argument(type_.as_memref()), type_)
    program.write_statements(choices.choose_int("statement_count", 3, 8))
    return program.finish_function()


class _MixedBuilder(MemoryBuilder):
    def __init__(self, builder: Builder, type_: ConcreteType) -> None:
        super().__init__(builder, type_)
        self._tensor_global: tuple[str, str] | None = None
        self._is_callee = False

    def write_statements(self, count: int) -> None:
        statements: list[Callable[[], object]] = [
            *(self.convert_to_tensor, self.emit_store) * 4,
            *(self.emit_elementwise, self.emit_materialize) * 3,
            *(self.materialize_in_tensor, self.convert_to_buffer, self.update_tensor, self.emit_alloc) * 2,
            *(
                self.emit_load,
                self.emit_extract,
                self.emit_dealloc,
                self.create_subview,
                self.slice_tensor,
                self.copy_shifted,
            ),
            *(self.compute_random_op, self.convert_back_to_buffer, self.generate_from_memref),
        ]
        if len(self.builder.scopes) < _MAX_DEPTH:
            statements += [self._write_branch, self._write_loop] * 2
        if not self._is_callee:
            statements += [self._write_call, self._write_call, self._get_global, self._update_tensor_global]
        if len(self.builder.scopes) == 1:
            statements += [self._write_blocks] * 2
        for _ in range(count):
            self.builder.fuel = 0
            self.builder.choices.choose("statement", statements)()

    def finish_function(self) -> list[GeneratedValue]:
        """Observe the final state, free what is left, and return the results."""
        choices = self.builder.choices
        self.results.append(self.emit_elementwise(self.pick_tensor(self.type)))
        for memref in self.builder.list_layouts(Memref)[-2:]:
            self.emit_load(memref)
        if not self._is_callee and choices.choose_bool("return_memref", 0.08):
            self.results.append(self.convert_to_buffer(writable=True).value)
        self.emit_dealloc(free_all=True)
        return self.results

    def _write_region(self, *, yields_memref: bool) -> list[GeneratedValue]:
        """Fill the open region, and return a tensor and perhaps a memref to yield."""
        self.write_statements(self.builder.choices.choose_int("region_statement_count", 0, 2))
        self.emit_dealloc(free_all=True)
        yielded = [self.pick_tensor(self.type)]
        if yields_memref:
            memref = self.pick_memref(lambda candidate: candidate.type == self.type and candidate.writable)
            if not memref or self.builder.choices.choose_bool("yield_new_buffer", 0.5):
                memref = self.convert_to_buffer(writable=True)
            yielded.append(memref.value)
        return yielded

    def _choose_result_types(self) -> list[ConcreteType]:
        return (
            [self.type, self.type.as_memref()]
            if self.builder.choices.choose_bool("memref_result", 0.5)
            else [self.type]
        )

    def _register_merged(self, values: list[GeneratedValue]) -> None:
        """Record a tensor and perhaps a memref that control flow selects, and so may be in any allocation."""
        roots = frozenset(root for memref in self.builder.list_layouts(Memref) for root in memref.roots)
        self.builder.record_layout(BackedTensor(values[0], roots, writable=False))
        for value in values[1:]:
            self.builder.record_layout(Memref(value, self.type, roots | {value.name}, is_merged=True))

    def _write_branch(self) -> None:
        builder, types = self.builder, self._choose_result_types()
        condition, arms = builder.add_argument(BOOL), []
        for _ in range(2):
            with builder.enter_region() as arm:
                builder.emit_line(f"scf.yield {format_typed_values(self._write_region(yields_memref=len(types) > 1))}")
            arms.append(f"{{\n{arm}\n}}")
        self._register_merged(
            builder.emit_multi_result(f"scf.if {condition} -> ({format_list(types)}) {' else '.join(arms)}", types)
        )

    def _write_loop(self) -> None:
        builder = self.builder
        initial = [self.pick_tensor(self.type)]
        if builder.choices.choose_bool("memref_iter_arg", 0.25):
            initial.append(self.convert_to_buffer(writable=True).value)
        lower = builder.emit_constant(0)
        upper = builder.create_number(builder.choices.choose("trip_count", (2, 2, 0, 1)))
        bounds = f"{lower} to {upper} step {builder.emit_constant(1)}"
        carried = [GeneratedValue(builder.create_name(), value.type) for value in initial]
        with builder.enter_region(carried) as body:
            self._register_merged(carried)
            builder.emit_line(f"scf.yield {format_typed_values(self._write_region(yields_memref=len(initial) > 1))}")
        bindings = format_list(f"{argument} = {value}" for argument, value in zip(carried, initial, strict=True))
        induction = builder.create_name()
        text = f"scf.for {induction} = {bounds} iter_args({bindings}) -> ({format_types(initial)}) {{\n{body}\n}}"
        self._register_merged(builder.emit_multi_result(text, [value.type for value in initial]))

    def _write_blocks(self) -> None:
        """Emit a conditional branch to two blocks, and the block in which they merge."""
        builder, types = self.builder, self._choose_result_types()
        condition, label, blocks = builder.add_argument(BOOL), f"^block{next(builder.numbers)}", []
        for suffix in ("then", "else"):
            with builder.enter_region() as block:
                builder.emit_line(
                    f"cf.br {label}({format_typed_values(self._write_region(yields_memref=len(types) > 1))})"
                )
            blocks.append(f"{label}{suffix}:\n{block}")
        arguments = [GeneratedValue(builder.create_name(), type_) for type_ in types]
        builder.emit_line(f"cf.cond_br {condition}, {label}then, {label}else")
        builder.emit_line("\n".join([*blocks, f"{label}({format_arguments(arguments)}):"]))
        builder.scopes[-1].values += arguments
        self._register_merged(arguments)

    def _write_call(self) -> None:
        builder = self.builder
        memref = self.pick_memref(
            lambda candidate: candidate.type == self.type and candidate.writable and not candidate.is_merged
        )
        if not memref:
            return
        callee = builder.create_callee(0)
        body = _MixedBuilder(callee, self.type)
        body.uses_restrict, body._is_callee = self.uses_restrict, True
        body.add_root(callee.add_argument(memref.value.type), self.type)
        callee.add_argument(self.type)
        body.write_statements(builder.choices.choose_int("callee_statement_count", 1, 3))
        results, name = body.finish_function(), f"@callee{next(builder.numbers)}"
        builder.define_callee(callee, name, results)
        # A tensor argument that is backed by the memref argument would alias it.
        operands = [memref.value, self.emit_elementwise(self.pick_tensor(self.type))]
        operands += map(builder.pass_argument, callee.arguments[2:])
        text = f"func.call {name}({format_list(operands)}) : ({format_types(operands)}) -> ({format_types(results)})"
        for result in builder.emit_multi_result(text, [result.type for result in results]):
            self.add_result(result)
        self.mark_written(memref.roots)

    def _format_initial_value(self) -> str:
        return f"dense<{self.builder.choices.choose_int('initial_value', 2, 5)}{'.0' * self.type.is_float}>"

    def _get_global(self) -> None:
        builder, type_ = self.builder, self.type
        if any(type_.dynamic):
            return
        name, is_constant = f"@global{next(builder.numbers)}", builder.choices.choose_bool("constant_global", 0.2)
        declaration = f'memref.global "private" {"constant " * is_constant}{name} : {type_.as_memref()}'
        builder.callees.append(f"{declaration} = {self._format_initial_value()}")
        self.define_memref(f"memref.get_global {name} : {type_.as_memref()}", type_, writable=not is_constant)

    def _update_tensor_global(self) -> None:
        builder, type_ = self.builder, self.type
        if any(type_.dynamic):
            return
        if self._tensor_global is None:
            name, initial = f"@state{next(builder.numbers)}", f"{self._format_initial_value()} : {type_}"
            self._tensor_global = builder.choices.choose("global_dialect", ("ml_program", "util")), name
            ml_program = f"ml_program.global private mutable {name}({initial}) : {type_}"
            util = f"util.global private mutable {name} = {initial}"
            builder.callees.append(util if self._tensor_global[0] == "util" else ml_program)
        dialect, name = self._tensor_global
        load = "util.global.load" if dialect == "util" else "ml_program.global_load"
        loaded = builder.emit(f"{load} {name} : {type_}", type_)
        builder.record_layout(BackedTensor(loaded, frozenset([name]), writable=False))
        self.emit_elementwise(loaded)
        stored = self.emit_elementwise(self.pick_tensor(type_))
        store = (
            f"util.global.store {stored}, {name}" if dialect == "util" else f"ml_program.global_store {name} = {stored}"
        )
        builder.emit_line(f"{store} : {type_}")
        self.mark_written(frozenset([name]))
