"""A small embedded language for native routines, in which every value is a 64-bit integer or address.

A Python function decorated with `RoutineModule.define` runs once, on symbolic `Word`s, and emits its LLVM IR:

    @module.define
    def get_last(code, node):
        cursor = code.create_variable(node)
        with code.emit_while(lambda: cursor.value[NEXT]):
            cursor.value = cursor.value[NEXT]
        return cursor.value
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from eqsat.backend.builder import FunctionBuilder

WORD_BYTES = 8

type WordLike = Word | int


@dataclass(frozen=True, eq=False)
class Word:
    """A signed value. Comparisons give 0 or 1, and `word[index]` is the word at the address `word + 8 * index`."""

    code: RoutineBuilder
    operand: str

    def __str__(self) -> str:
        return self.operand

    def __bool__(self) -> bool:
        raise TypeError("a Word has no value until run time; use emit_when")

    def _apply(self, instruction: str, other: WordLike) -> Word:
        return self.code.emit_word(f"{instruction} i64 {self}, {other}")

    def _compare(self, predicate: str, other: WordLike) -> Word:
        return self.code.emit_word(f"zext i1 {self._apply(f'icmp {predicate}', other)} to i64")

    def __add__(self, other: WordLike) -> Word:
        return self._apply("add", other)

    def __sub__(self, other: WordLike) -> Word:
        return self._apply("sub", other)

    def __mul__(self, other: WordLike) -> Word:
        return self._apply("mul", other)

    def __and__(self, other: WordLike) -> Word:
        return self._apply("and", other)

    def __or__(self, other: WordLike) -> Word:
        return self._apply("or", other)

    def __lt__(self, other: WordLike) -> Word:
        return self._compare("slt", other)

    def __gt__(self, other: WordLike) -> Word:
        return self._compare("sgt", other)

    def __ge__(self, other: WordLike) -> Word:
        return self._compare("sge", other)

    def equals(self, other: WordLike) -> Word:
        return self._compare("eq", other)

    def differs_from(self, other: WordLike) -> Word:
        return self._compare("ne", other)

    def truncate_to_int(self) -> Word:
        """Return the low 32 bits, which is all that a C `int` defines."""
        return self & 0xFFFFFFFF

    def get_address(self, index: WordLike) -> Word:
        return self + index * WORD_BYTES

    def format_pointer(self, index: WordLike = 0) -> str:
        return f"ptr {self.code.emit(f'inttoptr i64 {self.get_address(index)} to ptr')}"

    def __getitem__(self, index: WordLike) -> Word:
        return self.code.emit_word(f"load i64, {self.format_pointer(index)}")

    def __setitem__(self, index: WordLike, value: WordLike) -> None:
        self.code.emit_void(f"store i64 {value}, {self.format_pointer(index)}")

    def load_atomic(self, index: WordLike) -> Word:
        return self.code.emit_word(f"load atomic i64, {self.format_pointer(index)} acquire, align 8")

    def update_atomic(self, index: WordLike, operation: str, value: WordLike) -> Word:
        """Apply `operation`, xchg or add, to `self[index]`, and return the previous value."""
        return self.code.emit_word(f"atomicrmw {operation} {self.format_pointer(index)}, i64 {value} acq_rel")


class Variable:
    def __init__(self, code: RoutineBuilder) -> None:
        self._code, self._slot = code, code.emit_entry_alloca("i64")

    @property
    def value(self) -> Word:
        return self._code.emit_word(f"load i64, ptr {self._slot}")

    @value.setter
    def value(self, value: WordLike) -> None:
        self._code.emit_void(f"store i64 {value}, ptr {self._slot}")


class RoutineBuilder(FunctionBuilder):
    def __init__(self, module: RoutineModule) -> None:
        super().__init__()
        self._module = module

    def emit_word(self, instruction: str) -> Word:
        return Word(self, self.emit(instruction))

    def create_variable(self, initial_value: WordLike) -> Variable:
        variable = Variable(self)
        variable.value = initial_value
        return variable

    def allocate_stack_words(self, word_count: int) -> Word:
        return self.emit_word(f"ptrtoint ptr {self.emit_entry_alloca(f'[{word_count} x i64]')} to i64")

    def get_symbol_address(self, name: str) -> Word:
        return self.emit_word(f"ptrtoint ptr @{name} to i64")

    def emit_minimum(self, left: WordLike, right: WordLike) -> Word:
        return Word(self, self.emit_intrinsic("smin", "i64", str(left), str(right)))

    def call(self, callee: str | Word, *arguments: WordLike) -> Word:
        """Call a routine, a C function or an address. Integers and pointers use the same registers in the C ABI."""
        if isinstance(callee, str):
            self._module.parameter_counts[callee] = len(arguments)
        target = f"@{callee}" if isinstance(callee, str) else self.emit(f"inttoptr i64 {callee} to ptr")
        return self.emit_word(f"call i64 {target}({', '.join(f'i64 {argument}' for argument in arguments)})")

    def emit_return(self, value: WordLike = 0) -> None:
        self.emit_void(f"ret i64 {value}")
        self.block = self.create_block()

    @contextmanager
    def emit_when(self, condition: Word) -> Iterator[None]:
        self.block, exit_block = self.emit_branch(self.emit(f"icmp ne i64 {condition}, 0"))
        yield
        self.emit_jump(exit_block)
        self.block = exit_block

    @contextmanager
    def emit_while(self, emit_condition: Callable[[], WordLike]) -> Iterator[None]:
        header = self.create_block()
        self.emit_jump(header)
        self.block = header
        self.block, exit_block = self.emit_branch(self.emit(f"icmp ne i64 {emit_condition()}, 0"))
        yield
        self.emit_jump(header)
        self.block = exit_block

    @contextmanager
    def emit_for(self, count: WordLike) -> Iterator[Word]:
        index = self.create_variable(0)
        with self.emit_while(lambda: index.value < count):
            yield index.value
            index.value += 1


class RoutineModule:
    def __init__(self) -> None:
        self.exported_names: list[str] = []
        self.parameter_counts: dict[str, int] = {}
        """Of each function that is called by name."""
        self._definitions: dict[str, str] = {}

    def _get_linkage(self, name: str) -> str:
        """Names that start with `eqsat_` are exported."""
        if not name.startswith("eqsat_"):
            return "internal"
        self.exported_names.append(name)
        return ""

    def define_global(self, name: str, initializer: str) -> str:
        self._definitions[name] = f"@{name} = {self._get_linkage(name)} global {initializer}, align 64"
        return name

    def define(self, emit_body: Callable[..., WordLike | None]) -> str:
        """Define a routine whose parameters are those of `emit_body` after the builder. Return its name."""
        name, code = emit_body.__name__, RoutineBuilder(self)
        parameters = [Word(code, code.create_register()) for _ in list(inspect.signature(emit_body).parameters)[1:]]
        result = emit_body(code, *parameters)
        code.emit_void(f"ret i64 {0 if result is None else result}")
        signature = f"i64 @{name}({', '.join(f'i64 {parameter}' for parameter in parameters)})"
        self._definitions[name] = code.format_function(
            f"define {self._get_linkage(name)} {signature} noinline nounwind"
        )
        return name

    def format_llvm_ir(self) -> str:
        declarations = [
            f"declare i64 @{name}({', '.join(['i64'] * count)}) nobuiltin"
            for name, count in self.parameter_counts.items()
            if name not in self._definitions
        ]
        return "\n".join([*declarations, *self._definitions.values()])
