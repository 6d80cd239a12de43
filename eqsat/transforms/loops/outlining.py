"""Turning each distinct structured op of a module into a function, and each occurrence into a call."""

from collections.abc import Hashable, Iterator, Mapping
from itertools import compress

from eqsat.cost.site import Site
from eqsat.dialects import control
from eqsat.ir import attributes, types
from eqsat.ir.operation import Block, Op, Value, clone_op, find_captured_values, get_blocks, walk
from eqsat.ir.types import MemRefType, StridedLayout, Type, is_memref, is_tensor
from eqsat.kernels.regions import read_structured
from eqsat.transforms.context import CompileContext
from eqsat.transforms.loops.buffers import emit_disjointness_test, is_strided_memref
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.constants import ConstantPacker
from eqsat.transforms.loops.expansion import expand_op
from eqsat.transforms.loops.fills import find_fused_fills
from eqsat.transforms.loops.functions import KernelFunction, SymbolTable, create_function
from eqsat.transforms.loops.normalize import list_output_loops, normalize_op

_MAY_ALIAS = "eqsat.may_alias"


def mark_possible_aliasing(program: Op) -> None:
    """Call before bufferization. Only the ops that it creates are known to have operands that do not overlap."""
    for op in walk(program):
        if op.maps is not None and any(is_memref(value.type) for value in (*op.operands, *find_captured_values(op))):
            op.attributes = {**op.attributes, _MAY_ALIAS: attributes.UNIT}


def remove_aliasing_marks(program: Op) -> None:
    for op in walk(program):
        if _MAY_ALIAS in op.attributes:
            op.attributes = {name: value for name, value in op.attributes.items() if name != _MAY_ALIAS}


class Outliner:
    def __init__(self, module: Op, context: CompileContext) -> None:
        self._module, self._context, self._symbols = module, context, SymbolTable(module)
        self._kernels: dict[Hashable, KernelFunction] = {}
        self.constants = ConstantPacker(module, self._symbols, context.tables.document)

    def outline_module(self) -> list[KernelFunction]:
        """Replace the structured ops by calls, and return the callees, whose loops are yet to be generated."""
        for function in self._module.body.ops:
            if function.name in control.FUNCTIONS:
                for block in list(_walk_blocks(function)):
                    self._outline_block(block)
        self._module.body.ops = self._module.body.ops + [kernel.function for kernel in self._kernels.values()]
        return list(self._kernels.values())

    def _outline_block(self, block: Block) -> None:
        ops = [part for op in block.ops for part in expand_op(op, self._context.tables.kernels)]
        fills = find_fused_fills(ops, lambda op: _is_schedulable(op) and _MAY_ALIAS not in op.attributes)
        fused_fills = {fill for by_output in fills.values() for fill in by_output.values()}
        block.ops = []
        for op in ops:
            if op in fused_fills:
                continue
            if not _is_schedulable(op):
                block.ops.append(op)
                continue
            builder = KernelBuilder(block, op.location)
            initial_values = {position: fill.operands[0] for position, fill in fills.get(op, {}).items()}
            if _MAY_ALIAS in op.attributes:
                self._emit_versioned_call(op, builder)
            else:
                self._emit_call(op, initial_values, builder, may_alias=False)

    def _emit_versioned_call(self, op: Op, builder: KernelBuilder) -> None:
        """Call the scheduled kernel if the operands are disjoint at run time, and otherwise a sequential one."""
        assert op.maps
        output_count = len(op.body.ops[-1].operands)
        operands = list(zip(op.operands, op.maps, strict=True))
        is_elementwise = len(list_output_loops(op) or ()) == op.maps[0].dims
        inputs = [
            entry for entry in operands[:-output_count] if not (is_elementwise and entry in operands[-output_count:])
        ]
        read = [
            value for value in (*(value for value, _ in inputs), *find_captured_values(op)) if is_memref(value.type)
        ]

        def emit_call(may_alias: bool) -> None:
            self._emit_call(op, {}, builder, may_alias=may_alias)

        if all(map(is_strided_memref, read)):
            is_disjoint = emit_disjointness_test(builder, op.operands[-output_count:], read)
            builder.emit_if(is_disjoint, lambda: emit_call(False), lambda: emit_call(True))
        else:
            emit_call(True)

    def _emit_call(
        self, op: Op, initial_values: Mapping[int, Value], builder: KernelBuilder, *, may_alias: bool
    ) -> None:
        kernel, operands = read_structured(op, self._context.tables.kernels)
        values = [*operands, *initial_values.values()]
        constants = {value: value.op for value in values if value.op and _is_scalar_constant(value.op)}
        parameters = {value: _erase_offset(value.type) for value in values if value not in constants}
        positions = list(parameters)
        signature = tuple(
            (value.type, constants[value].attributes["value"]) if value in constants else positions.index(value)
            for value in values
        )
        is_constant = tuple(any(kernel.reductions) and bool(self.constants.find_global(value)) for value in parameters)
        key = (kernel, signature, tuple(parameters.values()), tuple(initial_values), is_constant, may_alias)
        if key not in self._kernels:
            arguments = {value: Value(parameter_type) for value, parameter_type in parameters.items()}
            entry = Block(list(arguments.values()))
            entry.ops = [clone_op(constant, arguments) for constant in constants.values()]
            kernel_builder = KernelBuilder(entry, op.location)
            renamed_initial_values = {position: arguments[value] for position, value in initial_values.items()}
            nest = normalize_op(clone_op(op, arguments), renamed_initial_values, kernel_builder, may_alias=may_alias)
            constant_parameters = list(compress(entry.arguments, is_constant))
            views = (access.buffer for access in nest.accesses)
            nest.constant_buffers.update(
                view for view in views if view.op and view.op.operands[0] in constant_parameters
            )
            sizes = tuple(self._context.cost_cache.describe_type(operand.type) for operand in operands)
            site = Site(op.name, kernel.attributes, sizes, (), (), kernel)
            function = create_function(self._symbols.create_name(op.name.partition(".")[2]), entry, op.location)
            self._kernels[key] = KernelFunction(function, kernel_builder, nest, site)
        call_operands = [
            value if value.type is parameter_type else builder.emit_pure("memref.cast", [value], parameter_type)
            for value, parameter_type in parameters.items()
        ]
        callee = attributes.create_symbol_ref(self._kernels[key].function.get("sym_name"))
        builder.emit_effect("func.call", call_operands, {"callee": callee})
        self._kernels[key].calls.append((builder.current.block, builder.current.block.ops[-1]))


def _walk_blocks(op: Op) -> Iterator[Block]:
    """Yield the blocks from which a call can name a function of the module."""
    for block in get_blocks(op):
        yield block
        for inner in block.ops:
            if inner.regions and inner.name.startswith(("scf.", "affine.", "memref.")):
                yield from _walk_blocks(inner)


def _is_schedulable(op: Op) -> bool:
    if op.maps is None or op.results or not op.body.ops[-1].operands or op.maps[0].symbols:
        return False
    indexed_loops = {loop for mapping in op.maps for loop in mapping.positions}
    return indexed_loops.issuperset(range(op.maps[0].dims)) and all(
        is_strided_memref(operand) or not (is_memref(operand.type) or is_tensor(operand.type) or mapping.results)
        for operand, mapping in zip(op.operands, op.maps, strict=True)
    )


def _is_scalar_constant(op: Op) -> bool:
    return op.name == "arith.constant" and isinstance(op.get("value"), int | float)


def _erase_offset(value_type: Type) -> Type:
    """Views that differ only in their offset share a kernel."""
    if not (isinstance(value_type, MemRefType) and isinstance(value_type.layout, StridedLayout)):
        return value_type
    return types.get_memref_type(
        value_type.shape, value_type.element, StridedLayout(value_type.layout.strides, None), value_type.space
    )
