"""Translation of functions and regions to LLVM IR, by one registered lowering for each op."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from eqsat.backend.builder import BasicBlock, FunctionBuilder, Operand
from eqsat.backend.descriptors import NativeValue, flatten_types, flatten_values, unflatten_values
from eqsat.backend.llvm_types import UnsupportedError
from eqsat.ir.operation import Block, Op, Region, Value
from eqsat.ir.types import Type
from eqsat.mlir.elements import UnreadableError
from eqsat.support.errors import ErrorCode, InputError

type Lowering = Callable[..., Any]
"""Takes the emitter, the op and its operands' values. Returns the result, a list of results, or None."""

STRUCTURED_OP = "<structured op>"
"""The name under which the lowering of all ops with indexing maps is registered."""
_LOWERINGS: dict[str, Lowering] = {}


def register_lowering[Function: Lowering](*op_names: str) -> Callable[[Function], Function]:
    def register(lowering: Function) -> Function:
        _LOWERINGS.update(dict.fromkeys(op_names, lowering))
        return lowering

    return register


@dataclass
class ModuleState:
    """What the functions of one LLVM module share. Symbol names are numbered, so no user text needs escaping."""

    symbols: dict[str, Op]
    thread_count: int
    has_native_f16: bool
    """Whether the CPU converts between f16 and f32."""
    profile_rows: dict[str, int] = field(default_factory=dict)
    """By name, the functions whose calls are timed."""
    definitions: list[str] = field(default_factory=list)
    declarations: dict[str, None] = field(default_factory=dict)
    function_names: dict[Op, str] = field(default_factory=dict)
    infallible_functions: set[Op] = field(default_factory=set)
    global_names: dict[Op, str] = field(default_factory=dict)
    message_names: dict[str, str] = field(default_factory=dict)
    outlined_count: int = 0
    has_scalar_loop_nests: bool = False

    def declare(self, declaration: str) -> None:
        self.declarations[f"declare {declaration}"] = None

    def get_function_name(self, function: Op) -> str:
        return self.function_names.setdefault(function, f"@function_{len(self.function_names)}")

    def intern_message(self, message: str) -> str:
        """Return the name of a global that holds `message` as a C string."""
        if message not in self.message_names:
            name = self.message_names[message] = f"@message_{len(self.message_names)}"
            data = message.replace("\0", "\\0").encode(errors="replace") + b"\0"
            escaped = "\\" + data.hex("\\")
            self.definitions.append(f'{name} = private unnamed_addr constant [{len(data)} x i8] c"{escaped}"')
        return self.message_names[message]


class Emitter(FunctionBuilder):
    """Emits one function. Its first parameter is `%workspace`, whose first field is the error message of the call.

    A failing function stores its message there and returns poison. Callers test the field after each call
    to a function that can fail.
    """

    def __init__(self, module: ModuleState, return_type: str = "void") -> None:
        super().__init__()
        self.module, self.return_type = module, return_type
        self.values: dict[Value, Any] = {}
        self.basic_blocks: dict[Block, BasicBlock] = {}
        self.loop_indices: Sequence[Operand] = ()
        """The indices of the innermost enclosing structured op."""
        self.is_in_unstructured_region = False
        self.can_fail = False

    def get_values(self, values: Iterable[Value]) -> list[Any]:
        return [self.values[value] for value in values]

    def flatten(self, values: Sequence[Value]) -> list[Operand]:
        return flatten_values(get_types(values), self.get_values(values))

    def emit_op(self, op: Op) -> None:
        lowering = _LOWERINGS.get(op.name if op.maps is None else STRUCTURED_OP)
        try:
            if lowering is None:
                raise UnsupportedError("the op is not supported")
            results = lowering(self, op, *self.get_values(op.operands))
        except (UnsupportedError, UnreadableError) as error:
            raise create_refusal(op, error) from None
        if op.results:
            self.values.update(zip(op.results, results if isinstance(results, list) else [results], strict=True))

    def emit_block(self, block: Block, arguments: Iterable[NativeValue] = ()) -> list[Value]:
        """Emit `block` without its terminator, and return the terminator's operands."""
        self.values.update(zip(block.arguments, arguments, strict=False))
        for op in block.ops[:-1]:
            self.emit_op(op)
        return block.ops[-1].operands

    def emit_region(
        self, region: Region, arguments: Iterable[NativeValue], result_types: Sequence[Type]
    ) -> list[NativeValue]:
        """Emit a region with any number of blocks, and return the values that it yields or returns."""
        if len(region) == 1 and region[0].ops[-1].name.endswith(("yield", "return")):
            return self.get_values(self.emit_block(region[0], arguments))
        self.may_loop = True
        blocks = _sort_reachable_blocks(region[0])
        for block in blocks[1:]:
            self.basic_blocks[block] = self.create_block(flatten_types(get_types(block.arguments)))
        exit_block = self.create_block(flatten_types(result_types))
        was_unstructured, self.is_in_unstructured_region = self.is_in_unstructured_region, True
        for block in blocks:
            if block is not region[0]:
                arguments = self.enter_block(self.basic_blocks[block], get_types(block.arguments))
            operands = self.emit_block(block, arguments)
            if block.ops[-1].name.endswith(("yield", "return")):
                self.emit_jump(exit_block, self.flatten(operands))
            else:
                self.emit_op(block.ops[-1])
        self.is_in_unstructured_region = was_unstructured
        return self.enter_block(exit_block, result_types)

    def enter_block(self, block: BasicBlock, value_types: Iterable[Type]) -> list[NativeValue]:
        self.block = block
        return unflatten_values(self, value_types, block.parameters)

    def emit_check(self, condition: Operand, op: Op, message: str) -> None:
        """Fail the call with `message` and the location of `op` unless `condition` holds."""
        if condition != 1:
            self._emit_return_unless(condition, self.module.intern_message(f"{op.format_location()}: error: {message}"))

    def emit_error_propagation(self) -> None:
        error = self.emit("load atomic ptr, ptr %workspace unordered, align 8")
        self._emit_return_unless(self.emit(f"icmp eq ptr {error}, null"), None)

    def _emit_return_unless(self, condition: Operand, message_name: str | None) -> None:
        success_block, self.block = self.emit_branch(condition, is_likely=True)
        self.can_fail = True
        if message_name:
            self.emit_void(f"store atomic ptr {message_name}, ptr %workspace unordered, align 8")
        self.emit_void("ret void" if self.return_type == "void" else f"ret {self.return_type} poison")
        self.block = success_block


def get_types(values: Iterable[Value]) -> list[Type]:
    return [value.type for value in values]


def create_refusal(op: Op, reason: object) -> InputError:
    return InputError(
        f"cannot compile '{op.name}' to native code: {reason}", op.get_source_location(), code=ErrorCode.CANNOT_COMPILE
    )


def _sort_reachable_blocks(entry_block: Block) -> list[Block]:
    """Return the blocks in a search order from `entry_block`, in which each block follows its dominators."""
    visited: dict[Block, None] = {}
    worklist = [entry_block]
    while worklist:
        block = worklist.pop()
        if block not in visited:
            visited[block] = None
            worklist += reversed(block.ops[-1].successors)
    return list(visited)
