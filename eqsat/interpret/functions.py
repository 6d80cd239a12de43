"""The symbols of a program, and the signatures of its functions."""

from collections import deque
from collections.abc import Iterator

from eqsat.ir.operation import Op
from eqsat.ir.types import FunctionType

DONATED = "bufferization.writable"
OUT_PARAMETER = "bufferize.result"


def list_symbols(program: Op) -> Iterator[tuple[str, Op, Op]]:
    """Yield the name, op and module of each symbol except modules. A nested one is named `module::symbol`."""
    worklist = deque([("", program)])
    while worklist:
        prefix, module = worklist.popleft()
        nested = [op for op in module.body.ops if op.name == "builtin.module"]
        worklist += [(f"{prefix}{op.get('sym_name', number)}::", op) for number, op in enumerate(nested)]
        for op in module.body.ops:
            if op.get("sym_name") and op.name != "builtin.module":
                yield prefix + op.get("sym_name"), op, module


def collect_functions(program: Op) -> dict[str, tuple[Op, Op]]:
    """Return each function that has a body, with its module, by name."""
    return {
        name: (op, module)
        for name, op, module in list_symbols(program)
        if isinstance(op.get("function_type"), FunctionType) and any(op.regions)
    }


def is_public(function: Op) -> bool:
    return bool(function.get("sym_visibility", "public") == "public")


def get_signature(function: Op) -> FunctionType:
    function_type: FunctionType = function.get("function_type")
    return function_type


def find_arguments_with_attribute(function: Op, name: str) -> list[int]:
    """Return the indices of the arguments of `function` whose attribute `name` is present and not `false`."""
    values = (attributes.value.get(name) for attributes in function.get("arg_attrs", ()))
    return [index for index, value in enumerate(values) if value is not None and value.value is not False]
