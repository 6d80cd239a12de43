"""Construction of one LLVM function as text: basic blocks, instructions, loops and branches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

type Operand = str | int
"""An LLVM register or constant. Scalar integer constants are `int`, so that index arithmetic folds."""


@dataclass(eq=False)
class BasicBlock:
    """A block with parameters, as in MLIR. They are printed as phi nodes."""

    label: str
    parameter_types: Sequence[str]
    parameters: list[Operand]
    incoming_edges: list[tuple[str, Sequence[Operand]]] = field(default_factory=list)
    instructions: list[str] = field(default_factory=list)

    def format_lines(self) -> Iterator[str]:
        yield f"{self.label}:"
        for index, (name, type_name) in enumerate(zip(self.parameters, self.parameter_types, strict=True)):
            edges = ", ".join(f"[{values[index]}, %{label}]" for label, values in self.incoming_edges)
            yield f"{name} = phi {type_name} {edges}" if edges else f"{name} = freeze {type_name} poison"
        yield from self.instructions


class FunctionBuilder:
    def __init__(self) -> None:
        self._register_count = 0
        self._blocks: list[BasicBlock] = []
        self.block = self.create_block()
        """The block that instructions are appended to."""
        self.may_loop = False

    def format_function(self, header: str) -> str:
        return "\n".join([f"{header} {{", *(line for block in self._blocks for line in block.format_lines()), "}"])

    def create_register(self) -> str:
        self._register_count += 1
        return f"%v{self._register_count}"

    def create_block(self, parameter_types: Sequence[str] = ()) -> BasicBlock:
        block = BasicBlock(f"b{len(self._blocks)}", parameter_types, [self.create_register() for _ in parameter_types])
        self._blocks.append(block)
        return block

    def emit(self, instruction: str) -> str:
        """Append an instruction that has a result, and return its register."""
        register = self.create_register()
        self.block.instructions.append(f"{register} = {instruction}")
        return register

    def emit_void(self, instruction: str) -> None:
        self.block.instructions.append(instruction)

    def emit_entry_alloca(self, type_name: str, alignment: int = 8) -> str:
        """Reserve stack memory once for each call, even if the current block is in a loop."""
        register = self.create_register()
        self._blocks[0].instructions.insert(0, f"{register} = alloca {type_name}, align {alignment}")
        return register

    def emit_select(self, condition: Operand, type_name: object, if_true: Operand, if_false: Operand) -> Operand:
        if isinstance(condition, int):
            return if_true if condition else if_false
        return self.emit(f"select i1 {condition}, {type_name} {if_true}, {type_name} {if_false}")

    def emit_intrinsic(self, name: str, type_name: object, *operands: Operand) -> str:
        """Call `llvm.<name>`, whose operands and result all have the type `type_name`."""
        return self.emit(f"call {type_name} @llvm.{name}({', '.join(f'{type_name} {value}' for value in operands)})")

    def emit_jump(self, target: BasicBlock, values: Sequence[Operand] = ()) -> None:
        target.incoming_edges.append((self.block.label, values))
        self.emit_void(f"br label %{target.label}")

    def emit_branch(self, condition: Operand, *, is_likely: bool = False) -> tuple[BasicBlock, BasicBlock]:
        """End the current block, and return the new blocks for a true and for a false `condition`."""
        true_block, false_block = self.create_block(), self.create_block()
        weights = ', !prof !{!"branch_weights", i32 2000, i32 1}' if is_likely else ""
        self.emit_void(f"br i1 {condition}, label %{true_block.label}, label %{false_block.label}{weights}")
        return true_block, false_block

    def emit_loop(
        self,
        bounds: Sequence[Operand],
        emit_body: Callable[[Operand, Sequence[Operand]], Sequence[Operand]],
        carried_types: Sequence[str] = (),
        initial_values: Sequence[Operand] = (),
        *,
        index_type: str = "i64",
        is_unsigned: bool = False,
    ) -> Sequence[Operand]:
        """Emit a loop over `range(*bounds)`. `emit_body` maps the index and the carried values to the next ones."""
        self.may_loop = True
        lower, upper, step = bounds
        less_than = "ult" if is_unsigned else "slt"
        body, exit_block = self.create_block([index_type, *carried_types]), self.create_block(carried_types)

        def emit_latch(condition: Operand, index: Operand, values: Sequence[Operand]) -> None:
            body.incoming_edges.append((self.block.label, [index, *values]))
            exit_block.incoming_edges.append((self.block.label, values))
            self.emit_void(f"br i1 {condition}, label %{body.label}, label %{exit_block.label}")

        emit_latch(self.emit(f"icmp {less_than} {index_type} {lower}, {upper}"), lower, initial_values)
        self.block = body
        index, *carried_values = body.parameters
        next_values = emit_body(index, carried_values)
        if index_type == "i64" and isinstance(step, int) and step < 2**32 and not is_unsigned:
            next_index = self.emit(f"add nsw i64 {index}, {step}")
            has_next = self.emit(f"icmp slt i64 {next_index}, {upper}")
        else:
            # `index + step` may wrap, so compare the step with the remaining distance.
            next_index = self.emit(f"add {index_type} {index}, {step}")
            has_next = self.emit(f"icmp ult {index_type} {step}, {self.emit(f'sub {index_type} {upper}, {index}')}")
        emit_latch(has_next, next_index, next_values)
        self.block = exit_block
        return exit_block.parameters

    def emit_loop_nest(
        self,
        bounds: Sequence[Sequence[Operand]],
        emit_body: Callable[[Sequence[Operand], Sequence[Operand]], Sequence[Operand]],
        carried_types: Sequence[str] = (),
        initial_values: Sequence[Operand] = (),
    ) -> Sequence[Operand]:
        """Like `emit_loop`, with one loop for each entry of `bounds`, outermost first."""

        def emit_level(indices: list[Operand], values: Sequence[Operand]) -> Sequence[Operand]:
            if len(indices) == len(bounds):
                return emit_body(indices, values)
            return self.emit_loop(
                bounds[len(indices)], lambda index, inner: emit_level([*indices, index], inner), carried_types, values
            )

        return emit_level([], initial_values)

    # Arithmetic on i64 indices and i1 conditions, with constant folding.

    def add(self, left: Operand, right: Operand) -> Operand:
        if isinstance(left, int) and isinstance(right, int):
            return _wrap_index(left + right)
        if left == 0 or right == 0:
            return left or right
        return self.emit(f"add i64 {left}, {right}")

    def subtract(self, left: Operand, right: Operand) -> Operand:
        return self.add(left, self.multiply(right, -1))

    def multiply(self, left: Operand, right: Operand) -> Operand:
        if isinstance(left, int) and isinstance(right, int):
            return _wrap_index(left * right)
        if left == 0 or right == 0:
            return 0
        if left == 1 or right == 1:
            return right if left == 1 else left
        return self.emit(f"mul i64 {left}, {right}")

    def multiply_all(self, factors: Iterable[Operand]) -> Operand:
        product: Operand = 1
        for factor in factors:
            product = self.multiply(product, factor)
        return product

    def compare(self, predicate: str, left: Operand, right: Operand) -> Operand:
        """`predicate` is eq, ne, ult or ule."""
        if left == right:
            return int(predicate in ("eq", "ule"))
        if isinstance(left, int) and isinstance(right, int):
            return int(predicate == "ne" or (predicate != "eq" and left % 2**64 < right % 2**64))
        return self.emit(f"icmp {predicate} i64 {left}, {right}")

    def conjoin(self, conditions: Iterable[Operand]) -> Operand:
        conjunction: Operand = 1
        for condition in conditions:
            if conjunction == 1 or condition == 0:
                conjunction = condition
            elif condition != 1 and conjunction != 0:
                conjunction = self.emit(f"and i1 {conjunction}, {condition}")
        return conjunction


def _wrap_index(value: int) -> int:
    return (value + 2**63) % 2**64 - 2**63
