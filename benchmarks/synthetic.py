"""Generated programs of any size. `op_count` is the approximate number of ops."""

import random
from collections.abc import Callable, Iterable

_TENSOR = "tensor<8x8xf32>"
_NAMED_OPS = ("add", "mul", "sub", "matmul")
_WEIGHT_BYTES = 2**20


def _format_function(name: str, lines: Iterable[str], result: str, type_: str = _TENSOR) -> str:
    body = "".join(f"  {line}\n" for line in (f"%e = tensor.empty() : {type_}", *lines))
    return f"func.func @{name}(%v0: {type_}, %w: {type_}) -> {type_} {{\n{body}  return {result} : {type_}\n}}\n"


def _format_binary_op(result: str, number: int, left: str, right: str = "%w", type_: str = _TENSOR) -> str:
    name = _NAMED_OPS[number % len(_NAMED_OPS)]
    destination = right if name == "matmul" else "%e"
    return f"{result} = linalg.{name} ins({left}, {right} : {type_}, {type_}) outs({destination} : {type_}) -> {type_}"


def generate_chain(op_count: int, name: str = "main") -> str:
    """Each op reads the previous one."""
    return _format_function(
        name, (_format_binary_op(f"%v{n + 1}", n, f"%v{n}") for n in range(op_count)), f"%v{op_count}"
    )


def generate_fan_out(op_count: int) -> str:
    """One value has many users, whose results are summed in a tree."""
    width = op_count // 4
    lines = []
    for n in range(width):
        lines += [
            f"%c{n} = arith.constant dense<{n + 2}.0> : {_TENSOR}",
            _format_binary_op(f"%m{n}", 3, "%v0", f"%c{n}"),
            _format_binary_op(f"%t{width + n}", 1, f"%m{n}", "%v0"),
        ]
    lines += [_format_binary_op(f"%t{n}", 0, f"%t{2 * n}", f"%t{2 * n + 1}") for n in range(width - 1, 0, -1)]
    return _format_function("main", lines, "%t1")


def generate_functions(op_count: int) -> str:
    """Functions of ten ops each."""
    return "".join(generate_chain(8, f"f{n}") for n in range(op_count // 10))


def generate_loops(op_count: int) -> str:
    """Each loop carries the result of the previous one."""
    count = op_count // 4
    lines = [f"%c{n} = arith.constant {n} : index" for n in (0, 1, 4)]
    for n in range(count):
        lines += [
            f"%v{n + 1} = scf.for %i = %c0 to %c4 step %c1 iter_args(%x = %v{n}) -> {_TENSOR} {{",
            _format_binary_op("  %y", 3, "%x"),
            _format_binary_op("  %z", n % 3, "%y", "%x"),
            f"  scf.yield %z : {_TENSOR}",
            "}",
        ]
    return _format_function("main", lines, f"%v{count}")


def _format_row_type(length: int) -> str:
    return f"tensor<{length}xf32>"


def _format_row_function(lines: Iterable[str], input_length: int, result: str, result_length: int) -> str:
    body = "".join(f"  {line}\n" for line in lines)
    result_type = _format_row_type(result_length)
    signature = f"(%v0: {_format_row_type(input_length)}, %w: {_format_row_type(1)}) -> {result_type}"
    return f"func.func @main{signature} {{\n{body}  return {result} : {result_type}\n}}\n"


def generate_slices(op_count: int) -> str:
    """Each op drops the first element of the previous one."""
    lines = (
        f"%v{n + 1} = tensor.extract_slice %v{n}[1] [{op_count - n}] [1]"
        f" : {_format_row_type(op_count - n + 1)} to {_format_row_type(op_count - n)}"
        for n in range(op_count)
    )
    return _format_row_function(lines, op_count + 1, f"%v{op_count}", 1)


def generate_concats(op_count: int) -> str:
    """Each op appends an element to the previous one."""
    lines = (
        f"%v{n + 1} = tensor.concat dim(0) %v{n}, %w"
        f" : ({_format_row_type(n + 1)}, {_format_row_type(1)}) -> {_format_row_type(n + 2)}"
        for n in range(op_count)
    )
    return _format_row_function(lines, 1, f"%v{op_count}", op_count + 1)


def generate_updates(op_count: int) -> str:
    """An unrolled loop, each iteration of which replaces one element by a function of the next."""
    count, lines = op_count // 3, []
    tensor_type, slice_type = _format_row_type(count + 1), _format_row_type(1)
    for n in range(count):
        lines += [
            f"%s{n} = tensor.extract_slice %v{n}[{n + 1}] [1] [1] : {tensor_type} to {slice_type}",
            f"%a{n} = arith.addf %s{n}, %w : {slice_type}",
            f"%v{n + 1} = tensor.insert_slice %a{n} into %v{n}[{n}] [1] [1] : {slice_type} into {tensor_type}",
        ]
    return _format_row_function(lines, count + 1, f"%v{count}", count + 1)


def generate_weights(megabytes: int) -> str:
    """A chain in which each op reads a megabyte of constants. The text is twice as large."""
    type_, rng = "tensor<512x512xf32>", random.Random(0)
    lines = []
    for n in range(megabytes):
        lines.append(f'%c{n} = arith.constant dense<"0x{rng.randbytes(_WEIGHT_BYTES).hex()}"> : {type_}')
        lines.append(_format_binary_op(f"%v{n + 1}", n, f"%v{n}", f"%c{n}", type_))
    return _format_function("main", lines, f"%v{megabytes}", type_)


SHAPES: dict[str, Callable[[int], str]] = {
    "chain": generate_chain,
    "fan-out": generate_fan_out,
    "functions": generate_functions,
    "loops": generate_loops,
    "slices": generate_slices,
    "concats": generate_concats,
    "updates": generate_updates,
}
