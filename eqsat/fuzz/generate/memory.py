"""Statements on memrefs, and the ops between tensors and memrefs. docs/bufferization.md defines what is valid."""

from collections.abc import Callable
from typing import NamedTuple

from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import (
    INDEX,
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
)
from eqsat.fuzz.generate.slices import sample_indices


class Memref(NamedTuple):
    value: GeneratedValue
    type: ConcreteType
    """The type of a tensor with the same elements."""
    roots: frozenset[str]
    """The allocations that it may view."""
    writable: bool = True
    is_merged: bool = False
    """Whether control flow selects it from several memrefs."""

    def __str__(self) -> str:
        return self.value.name


class BackedTensor(NamedTuple):
    """A tensor that is stored in `roots`, or that has them as its destination."""

    value: GeneratedValue
    roots: frozenset[str]
    writable: bool


class Allocation(NamedTuple):
    """The result of a `memref.alloc` that the current scope must free."""

    memref: Memref


class MemoryBuilder:
    """Emits statements in program order. The memrefs in scope are recorded with the layouts of `builder`."""

    def __init__(self, builder: Builder, type_: ConcreteType) -> None:
        choices = builder.choices
        self.builder, self.type = builder, type_
        self.uses_restrict = not choices.choose_bool("no_restrict", 0.25)
        self._reads_stale_tensors = choices.choose_bool("stale_reads", 0.25)
        self.results: list[GeneratedValue] = []
        """Values of the outermost scope that should be observed."""

    def pick_memref(self, accepts: Callable[[Memref], object] = lambda _: True) -> Memref | None:
        memrefs = list(filter(accepts, self.builder.list_layouts(Memref)))
        return self.builder.choices.choose("memref", memrefs) if memrefs else None

    def pick_tensor(self, type_: ConcreteType) -> GeneratedValue:
        """Return a tensor of `type_`, usually a recent one, so that data flows from one statement to the next."""
        tensors = [value for value in self.builder.list_visible_values() if value.type == type_]
        if tensors and not self.builder.choices.choose_bool("new_tensor", 0.1):
            return self.builder.choices.choose_recent("recent_tensor", tensors[-4:])
        return self.builder.create_value(type_)

    def add_result(self, value: GeneratedValue) -> None:
        if len(self.builder.scopes) == 1:
            self.results.append(value)

    def mark_written(self, roots: frozenset[str]) -> None:
        """Hide the tensors that a write makes stale. With none left, `eqsat check` can tell if a rewrite adds one."""
        if not self._reads_stale_tensors:
            for tensor in self.builder.list_layouts(BackedTensor):
                if tensor.roots & roots:
                    self.builder.hide_value(tensor.value)
                    self.remove_record(tensor)

    def remove_record(self, record: object) -> None:
        for scope in self.builder.scopes:
            scope.layouts[:] = [other for other in scope.layouts if other is not record]

    def define_memref(self, text: str, type_: ConcreteType, *, writable: bool = True) -> Memref:
        """Emit `text`, which gives a new allocation with the identity layout."""
        return self.add_root(self.builder.emit(text, type_.as_memref()), type_, writable=writable)

    def add_root(self, value: GeneratedValue, type_: ConcreteType, *, writable: bool = True) -> Memref:
        return self.builder.record_layout(Memref(value, type_, frozenset([value.name]), writable))

    def emit_alloc(self) -> None:
        builder, type_ = self.builder, self.type
        on_stack = len(builder.scopes) == 1 and builder.choices.choose_bool("on_stack", 0.25)
        text = (
            f"memref.{'alloca' if on_stack else 'alloc'}({builder.format_dynamic_sizes(type_)}) : {type_.as_memref()}"
        )
        memref = self.define_memref(text, type_)
        scalar = builder.create_value(type_.scalar)
        builder.emit_line(
            f"linalg.fill ins({format_typed_values([scalar])}) outs({format_typed_values([memref.value])})"
        )
        if not on_stack:
            builder.record_layout(Allocation(memref))

    def emit_dealloc(self, *, free_all: bool = False) -> None:
        """Free the first allocation of the current scope, or all of them."""
        allocations = [record for record in self.builder.scopes[-1].layouts if isinstance(record, Allocation)]
        for allocation in allocations if free_all else allocations[:1]:
            memref = allocation.memref
            self.emit_load(memref)
            self.builder.emit_line(f"memref.dealloc {format_typed_values([memref.value])}")
            self.mark_written(memref.roots)
            self.remove_record(allocation)
            for view in self.builder.list_layouts(Memref):
                if view.roots & memref.roots:
                    self.remove_record(view)

    def emit_load(self, memref: Memref | None = None) -> None:
        if memref := memref or self.pick_memref():
            indices = sample_indices(self.builder, memref.type)
            text = f"memref.load {memref}[{indices}] : {memref.value.type}"
            self.add_result(self.builder.emit(text, memref.type.scalar))

    def emit_store(self) -> None:
        builder = self.builder
        if target := self.pick_memref(lambda memref: memref.writable):
            scalar, indices = builder.create_value(target.type.scalar), sample_indices(builder, target.type)
            source = self.pick_memref(lambda memref: memref.type == target.type and not memref.roots & target.roots)
            style = builder.choices.choose("store_op", ("store", "store", "fill", "copy"))
            if style == "copy" and source:
                builder.emit_line(f"memref.copy {source}, {target} : {source.value.type} to {target.value.type}")
            elif style == "fill":
                builder.emit_line(
                    f"linalg.fill ins({format_typed_values([scalar])}) outs({format_typed_values([target.value])})"
                )
            else:
                builder.emit_line(f"memref.store {scalar}, {target}[{indices}] : {target.value.type}")
            self.mark_written(target.roots)

    def choose_slice(self) -> tuple[ConcreteType, int, str]:
        """Return the type, the offset and the text of a slice that omits the first or the last row."""
        builder, type_ = self.builder, self.type
        part, offset = (
            type_.with_size(0, type_.shape[0] - 1, type_.dynamic[0]),
            builder.choices.choose_index("row_offset", 2),
        )
        return (
            part,
            offset,
            f"{[offset] + [0] * (type_.rank - 1)} [{format_list(builder.create_sizes(part))}] {[1] * type_.rank}",
        )

    def create_subview(self, source: Memref | None = None) -> Memref | None:
        source = source or self.pick_memref(lambda memref: memref.type == self.type)
        if not source or not self.type.rank:
            return None
        part, offset, slice_text = self.choose_slice()
        # Only the first dimension can be dynamic, so all strides are static.
        strides = [self.type.with_shape(self.type.dimensions[axis + 1 :]).count for axis in range(part.rank)]
        view_type = part.as_memref(f"strided<{strides}, offset: {offset * strides[0]}>")
        view = self.builder.emit(f"memref.subview {source}{slice_text} : {source.value.type} to {view_type}", view_type)
        return self.builder.record_layout(source._replace(value=view, type=part))

    def _can_become_tensor(self, memref: Memref) -> bool:
        """With `restrict`, tensors must not reach the same memory through two memrefs."""
        return not (memref.is_merged and self.uses_restrict)

    def convert_to_tensor(self, memref: Memref | None = None) -> BackedTensor | None:
        if not (memref := memref or self.pick_memref(self._can_become_tensor)):
            return None
        writable = memref.writable and self.builder.choices.choose_bool("writable_tensor", 0.5)
        flags = "restrict " * self.uses_restrict + "writable " * writable
        text = f"bufferization.to_tensor {memref} {flags}: {memref.value.type} to {memref.type}"
        tensor = self.builder.record_layout(BackedTensor(self.builder.emit(text, memref.type), memref.roots, writable))
        if self.builder.choices.choose_bool("use_tensor", 0.6):
            self.emit_elementwise(tensor.value)
        return tensor

    def _pick_type(self) -> ConcreteType:
        memref = self.pick_memref()
        return memref.type if memref else self.type

    def _create_empty(self, type_: ConcreteType) -> GeneratedValue:
        return self.builder.emit(f"tensor.empty({self.builder.format_dynamic_sizes(type_)}) : {type_}", type_)

    def emit_elementwise(
        self, source: GeneratedValue | None = None, destination: GeneratedValue | None = None
    ) -> GeneratedValue:
        """Return a copy of `source`, or an elementwise function of it. The result is backed by no memory."""
        builder = self.builder
        source = source or self.pick_tensor(self._pick_type())
        type_, style = source.type, builder.choices.choose("compute_op", ("copy", "map", "map", "arith"))
        name = builder.choices.choose(
            "payload_op", ("arith.addf", "arith.mulf") if type_.is_float else ("arith.addi", "arith.muli")
        )
        other = self.pick_tensor(type_)
        if style == "arith" and not destination:
            result = builder.emit(f"{name} {source}, {other} : {type_}", type_)
        else:
            outs = f"outs({format_typed_values([destination or self._create_empty(type_)])})"
            copy = f"linalg.copy ins({format_typed_values([source])}) {outs} -> {type_}"
            mapped = f"linalg.map {{ {name} }} ins({format_typed_values([source, other])}) {outs}"
            result = builder.emit(copy if style == "copy" else mapped, type_)
        if builder.choices.choose_bool("observe_result", 0.2):
            self.add_result(result)
        return result

    def compute_random_op(self) -> None:
        self.builder.fuel = self.builder.choices.choose_int("statement_fuel", 1, 2)
        self.add_result(self.builder.create_random_op(self._pick_type()))

    def emit_extract(self) -> None:
        tensor = self.pick_tensor(self._pick_type())
        text = f"tensor.extract {tensor}[{sample_indices(self.builder, tensor.type)}] : {tensor.type}"
        self.add_result(self.builder.emit(text, tensor.type.scalar))

    def _pick_backed_tensor(self) -> BackedTensor | None:
        tensors = self.builder.list_layouts(BackedTensor)
        return self.builder.choices.choose_recent("backed_tensor", tensors) if tensors else self.convert_to_tensor()

    def slice_tensor(self, source: BackedTensor | None = None) -> BackedTensor | None:
        source = source or self._pick_backed_tensor()
        if not source or source.value.type != self.type or not self.type.rank:
            return None
        part, _, slice_text = self.choose_slice()
        text = f"tensor.extract_slice {source.value}{slice_text} : {self.type} to {part}"
        return self.builder.record_layout(source._replace(value=self.builder.emit(text, part)))

    def update_tensor(self) -> None:
        """Use a backed tensor as a destination, which leaves its memory unchanged."""
        builder = self.builder
        if target := self._pick_backed_tensor():
            type_ = target.value.type
            if builder.choices.choose_bool("insert_element", 0.5):
                scalar, indices = builder.create_value(type_.scalar), sample_indices(builder, type_)
                result = builder.emit(f"tensor.insert {scalar} into {target.value}[{indices}] : {type_}", type_)
            else:
                result = self.emit_elementwise(self.pick_tensor(type_), target.value)
            if target.writable:
                builder.record_layout(target._replace(value=result))

    def emit_materialize(self, target: Memref | None = None, source: GeneratedValue | None = None) -> None:
        if target := target or self.pick_memref(lambda memref: memref.writable and self._can_become_tensor(memref)):
            source = source or self.pick_tensor(target.type)
            signature = f"({source.type}, {target.value.type}) -> ()"
            self.builder.emit_line(
                f"bufferization.materialize_in_destination {source} in writable {target} : {signature}"
            )
            self.mark_written(target.roots)

    def materialize_in_tensor(self) -> None:
        builder, target = self.builder, self._pick_backed_tensor()
        if target and target.writable:
            type_ = target.value.type
            source = (
                self.emit_elementwise(self.pick_tensor(type_))
                if builder.choices.choose_bool("computed_source", 0.6)
                else self.pick_tensor(type_)
            )
            text = (
                f"bufferization.materialize_in_destination {source} in {target.value} : ({type_}, {type_}) -> {type_}"
            )
            self.mark_written(target.roots)
            builder.record_layout(target._replace(value=builder.emit(text, type_)))

    def copy_shifted(self) -> None:
        """Copy one subview of a memref to another that may overlap it, through a tensor."""
        memref = self.pick_memref(
            lambda candidate: candidate.type == self.type and candidate.writable and not candidate.is_merged
        )
        if memref and (target := self.create_subview(memref)):
            source_slice = self.slice_tensor(self.convert_to_tensor(memref))
            self.emit_materialize(target, source_slice and self.emit_elementwise(source_slice.value))

    def convert_to_buffer(self, *, writable: bool | None = None) -> Memref:
        """Return a private buffer."""
        builder, type_ = self.builder, self.type
        writable = builder.choices.choose_bool("writable_buffer", 0.5) if writable is None else writable
        source = self.emit_elementwise(self.pick_tensor(type_))
        text = f"bufferization.to_buffer {source} {'' if writable else 'read_only '}: {type_} to {type_.as_memref()}"
        return self.define_memref(text, type_, writable=writable)

    def convert_back_to_buffer(self) -> None:
        """`to_buffer(to_tensor(m))` is `m`."""
        memref = self.pick_memref(lambda candidate: candidate.writable and not candidate.is_merged)
        if memref and (tensor := self.convert_to_tensor(memref)) and tensor.writable:
            view_type = memref.value.type
            alias = self.builder.emit(
                f"bufferization.to_buffer {tensor.value} : {memref.type} to {view_type}", view_type
            )
            self.builder.record_layout(memref._replace(value=alias))

    def generate_from_memref(self) -> None:
        builder = self.builder
        if (memref := self.pick_memref()) and memref.type.rank:
            type_ = memref.type
            indices = [GeneratedValue(builder.create_name(), INDEX) for _ in type_.shape]
            header, element = f"^bb0({format_arguments(indices)}):", builder.create_name()
            load = f"{element} = memref.load {memref}[{format_list(indices)}] : {memref.value.type}"
            body = f"{{\n{header}\n{load}\ntensor.yield {element} : {type_.element}\n}}"
            builder.emit(f"tensor.generate {builder.format_dynamic_sizes(type_)} {body} : {type_}", type_)
