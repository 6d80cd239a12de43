"""A static analysis of the bytes that a program on memrefs allocates and copies."""

from dataclasses import dataclass, replace

from eqsat.cost.site import Estimates, saturating_product
from eqsat.dialects import control
from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.storage import ALLOCATIONS, MEMREF_RESHAPES
from eqsat.ir.operation import Block, Op, Value, get_blocks, walk
from eqsat.ir.types import DYNAMIC, MemRefType, Shape, get_byte_width, get_element_type, get_shape
from eqsat.support.graphs import list_post_order


@dataclass(frozen=True)
class Footprint:
    """The memory use of one call of each public function, including results and excluding arguments.

    `allocations` is a count. `allocated`, `copied` and `peak` are in bytes.
    """

    allocations: int = 0
    allocated: int = 0
    copied: int = 0
    peak: int = 0
    estimated: bool = False
    """Whether the values depend on a dynamic size, trip count or branch condition."""


@dataclass(frozen=True)
class _Summary:
    """The memory use of a sequence of ops. `peak` and `net_growth` are relative to the bytes live before it."""

    allocations: int = 0
    allocated: int = 0
    copied: int = 0
    peak: int = 0
    net_growth: int = 0
    estimated: bool = False

    def concatenate(self, successor: _Summary) -> _Summary:
        return _Summary(
            self.allocations + successor.allocations,
            self.allocated + successor.allocated,
            self.copied + successor.copied,
            max(self.peak, self.net_growth + successor.peak),
            self.net_growth + successor.net_growth,
            self.estimated or successor.estimated,
        )

    def repeat(self, count: int) -> _Summary:
        peak = self.peak + max(0, self.net_growth) * (count - 1) if count else 0
        totals = (self.allocations * count, self.allocated * count, self.copied * count)
        return _Summary(*totals, peak, self.net_growth * count, self.estimated)

    def mark_estimated(self) -> _Summary:
        """An empty summary is exact however often its ops run."""
        return self if self == _EMPTY else replace(self, estimated=True)


_EMPTY = _Summary()


def compute_footprint(program: Op, estimates: Estimates) -> Footprint:
    """Return the memory use of `program`, with `estimates` in place of dynamic sizes and trip counts."""
    sizes, total = BufferSizes(program, estimates), _EMPTY
    for module in (op for op in walk(program) if op.name == "builtin.module"):
        summarizer = _Summarizer(sizes, estimates)
        for name, function in _sort_callees_first(module).items():
            summary = summarizer.function_summaries[name] = summarizer.summarize_regions(function)
            if control.is_public(function):
                total = total.concatenate(replace(summary, net_growth=0))
        for op in module.body.ops:
            if op.name == "memref.global" and "constant" not in op.attributes:
                byte_count = sizes.get_byte_count(Value(op.get("type")))
                total = _summarize_allocation(byte_count, estimated=False).concatenate(total)
    return Footprint(total.allocations, total.allocated, total.copied, total.peak, total.estimated)


class BufferSizes:
    """Estimates the size of each memref. Estimates propagate through the products that compute dynamic sizes."""

    def __init__(self, program: Op, estimates: Estimates) -> None:
        self._estimates = estimates
        self._estimated_integers: dict[Value, int] = {}
        self._size_sources: dict[Value, Value] = {}
        """For a reshape or a loop-carried value, the earlier memref that has the same number of bytes."""
        self.allocation_shapes: dict[Value, Shape] = {}
        for op in walk(program):
            self._visit_op(op)

    def get_byte_count(self, buffer: Value) -> int:
        source = self._get_size_source(buffer)
        shape = self.allocation_shapes.get(source) or self._estimates.estimate_shape(get_shape(source.type))
        return int(saturating_product(shape)) * get_byte_width(get_element_type(source.type))

    def is_dynamic(self, buffer: Value) -> bool:
        return not _has_static_shape(self._get_size_source(buffer))

    def _get_size_source(self, buffer: Value) -> Value:
        return buffer if _has_static_shape(buffer) else self._size_sources.get(buffer, buffer)

    def _estimate_size(self, size: Value) -> int:
        value = self._estimated_integers.get(size, get_constant_int(size))
        return self._estimates.dynamic_size if value is None else max(0, value)

    def _visit_op(self, op: Op) -> None:
        if op.name == "arith.muli":
            self._estimated_integers[op.result] = int(saturating_product(list(map(self._estimate_size, op.operands))))
        elif op.name == "arith.maxsi" and get_constant_int(op.operands[1]) == 0:
            self._estimated_integers[op.result] = self._estimate_size(op.operands[0])
        elif op.name in ("memref.alloc", "memref.alloca"):
            dynamic_sizes = map(self._estimate_size, op.operands)
            shape = get_shape(op.result.type)
            self.allocation_shapes[op.result] = tuple(next(dynamic_sizes) if n == DYNAMIC else n for n in shape)
        elif op.name in MEMREF_RESHAPES:
            self._size_sources[op.result] = self._get_size_source(op.operands[0])
        for iter_arg in control.get_iter_args(op):
            source = self._size_sources[iter_arg.argument] = self._get_size_source(iter_arg.initial)
            if iter_arg.result:
                self._size_sources[iter_arg.result] = source


def _has_static_shape(buffer: Value) -> bool:
    return isinstance(buffer.type, MemRefType) and buffer.type.static


def _summarize_allocation(byte_count: int, *, estimated: bool) -> _Summary:
    return _Summary(1, byte_count, 0, byte_count, byte_count, estimated)


class _Summarizer:
    def __init__(self, sizes: BufferSizes, estimates: Estimates) -> None:
        self._sizes, self._estimates = sizes, estimates
        self.function_summaries: dict[str, _Summary] = {}

    def summarize_regions(self, op: Op) -> _Summary:
        """Assume that every block of `op` runs once."""
        total = _EMPTY
        for region in op.regions:
            for block in region:
                summary = self._summarize_block(block)
                total = total.concatenate(summary.mark_estimated() if len(region) > 1 else summary)
        return total

    def _summarize_block(self, block: Block) -> _Summary:
        total = _EMPTY
        for op in block.ops:
            total = total.concatenate(self._summarize_op(op))
        return total

    def _summarize_op(self, op: Op) -> _Summary:
        sizes = self._sizes
        if op.name in ALLOCATIONS:
            summary = _summarize_allocation(sizes.get_byte_count(op.result), estimated=sizes.is_dynamic(op.result))
            return replace(summary, copied=summary.allocated) if op.name == "bufferization.clone" else summary
        if op.name == "memref.dealloc":
            return _Summary(net_growth=-sizes.get_byte_count(op.operands[0]))
        if _is_copy(op):
            return _Summary(copied=sizes.get_byte_count(op.operands[1]), estimated=sizes.is_dynamic(op.operands[1]))
        if op.name in control.CALLS:
            # An external function has no summary, and neither does the target of a recursive call.
            return self.function_summaries.get(op.get("callee"), _Summary(estimated=True))
        if op.name in control.CONDITIONAL_BRANCHES:
            return _join_branches([self._summarize_block(region[0]) if region else _EMPTY for region in op.regions])
        if op.name in control.LOOPS:
            trip_counts = control.get_trip_counts(op)
            iteration_count = int(saturating_product(self._estimates.estimate_trip_counts(trip_counts)))
            summary = self.summarize_regions(op).repeat(iteration_count)
            return summary.mark_estimated() if None in trip_counts else summary
        return self.summarize_regions(op) if op.maps is None else _EMPTY


def _join_branches(branches: list[_Summary]) -> _Summary:
    """Return the maximum of each field, which is an estimate unless all `branches` are equal."""
    rows = ((arm.allocations, arm.allocated, arm.copied, arm.peak, arm.net_growth) for arm in branches)
    allocations, allocated, copied, peak, net_growth = map(max, zip(*rows, strict=True))
    estimated = any(arm.estimated or arm != branches[0] for arm in branches)
    return _Summary(allocations, allocated, copied, peak, net_growth, estimated)


def _is_copy(op: Op) -> bool:
    """Return whether `op` is a copy between memrefs, or a `linalg.generic` that is equivalent to one."""
    if op.results:
        return False
    if op.name == "linalg.generic" and op.maps and len(op.operands) == 2:
        only_yields_input = [nested.operands for nested in op.body.ops] == [op.body.arguments[:1]]
        return only_yields_input and op.maps[0] == op.maps[1]
    return op.name in ("memref.copy", "linalg.copy")


def _sort_callees_first(module: Op) -> dict[str, Op]:
    """Return the functions that `module` defines, by name, in post-order of the call graph."""
    ops = (op for block in get_blocks(module) for op in block.ops)
    functions = {op.get("sym_name"): op for op in ops if op.name in control.FUNCTIONS and op.regions[0]}

    def list_callees(name: str) -> list[str]:
        callees = (op.get("callee") for op in walk(functions[name]) if op.name in control.CALLS)
        return [callee for callee in callees if callee in functions]

    return {name: functions[name] for name in list_post_order(functions, list_callees)}
