"""The entry function of a program, and its arguments and results as callers see them."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np

from eqsat.backend.emitter import create_refusal
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, FunctionType, MemRefType, Shape, Type, get_element_type, get_shape, is_memref
from eqsat.mlir.elements import UnreadableError, get_dtype
from eqsat.support.errors import ErrorCode, InputError

DEFAULT_ENTRY = "main"


class Access(Enum):
    """What the program may do to an argument."""

    READ = auto()
    DONATED = auto()
    """It may overwrite the contents, and return them as a result."""
    READ_WRITE = auto()
    """The argument was a memref in the source, so writes to it are visible to the caller."""


@dataclass(frozen=True)
class Parameter:
    """An argument or a result. A scalar has the shape `()`, and a dynamic size is -1."""

    name: str | None
    dtype: np.dtype[Any]
    shape: Shape
    access: Access = Access.READ

    def format_type(self) -> str:
        return f"{self.dtype.name}[{', '.join('?' if size == DYNAMIC else str(size) for size in self.shape)}]"


@dataclass(frozen=True)
class Signature:
    function_name: str
    arguments: tuple[Parameter, ...]
    results: tuple[Parameter, ...]

    @property
    def max_rank(self) -> int:
        """The length of the `shape` field of a buffer descriptor. C has no empty arrays."""
        return max([1, *(len(parameter.shape) for parameter in (*self.arguments, *self.results))])

    def describe_argument(self, index: int) -> str:
        name = self.arguments[index].name
        return f"argument {index}{'' if name is None else f' ({name!r})'} of @{self.function_name}"


def find_entry(program: Op, name: str | None) -> tuple[Op, Op]:
    """Return the function `name` and its module. The default is @main, or else the only public function."""
    functions: dict[str, tuple[Op, Op]] = {}
    worklist = [program]
    while worklist:
        module = worklist.pop()
        for op in module.body.ops:
            if op.name == "builtin.module":
                worklist.append(op)
            elif op.name in ("func.func", "util.func") and op.regions[0]:
                functions.setdefault(op.get("sym_name"), (op, module))
    public_names = [key for key, (op, _) in functions.items() if op.get("sym_visibility", "public") == "public"]
    if name is None:
        name = public_names[0] if len(public_names) == 1 else DEFAULT_ENTRY
    name = name.removeprefix("@")
    if name not in public_names:
        choices = ", ".join(f"@{public_name}" for public_name in public_names)
        advice = f"choose the entry function among {choices}" if choices else "the program defines none"
        raise InputError(f"there is no public function @{name}; {advice}", code=ErrorCode.INVALID_OPTION)
    return functions[name]


def read_signature(function: Op, source_function: Op) -> Signature:
    """`source_function` is `function` before bufferization, whose types tell tensors from memrefs."""
    function_type: FunctionType = function.get("function_type")
    source_types = source_function.get("function_type").inputs
    try:
        arguments = tuple(
            _read_parameter(function, "arg_attrs", index, value_type, is_memref(source_types[index]))
            for index, value_type in enumerate(function_type.inputs)
        )
        results = tuple(
            _read_parameter(function, "res_attrs", index, value_type, False)
            for index, value_type in enumerate(function_type.results)
        )
    except UnreadableError as error:
        raise create_refusal(function, f"in the signature of the entry function, {error}") from None
    return Signature(function.get("sym_name"), arguments, results)


def _read_parameter(function: Op, list_name: str, index: int, value_type: Type, is_source_memref: bool) -> Parameter:
    attributes = function.get(list_name)[index].value if list_name in function.attributes else {}
    dtype = get_dtype(get_element_type(value_type) if isinstance(value_type, MemRefType) else value_type)
    if "eqsat.unsigned" in attributes and dtype.kind == "i":
        dtype = np.dtype(f"u{dtype.itemsize}")
    access = Access.READ
    if is_source_memref:
        access = Access.READ_WRITE
    elif is_memref(value_type) and getattr(attributes.get("bufferization.writable"), "value", False) is not False:
        access = Access.DONATED
    name = attributes["eqsat.name"].value if "eqsat.name" in attributes else None
    return Parameter(name if isinstance(name, str) else None, dtype, get_shape(value_type), access)
