"""Running importers in a child process, because their passes can abort the process or exhaust its memory."""

import resource
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from iree.compiler import ir

from eqsat.frontend.importer import (
    Importer,
    UnsupportedOpError,
    create_import_error,
    get_source_name,
    walk_operations,
)
from eqsat.mlir import diagnostics, to_bytecode
from eqsat.mlir.bindings import enter_context
from eqsat.mlir.source_map import SourceMap
from eqsat.support.child_process import ChildProcessCrashError, call_in_child_process
from eqsat.support.errors import ErrorCode, InputError

type ModuleLoader = Callable[[], Any]
"""Returns an `ir.Module` in the current context. It must be picklable."""

# What the passes may use beyond four times the memory and the CPU time that loading the module took.
_PASS_MEMORY_BYTES = 2**31
_PASS_SECONDS = 10
_PASS_SECONDS_PER_OP = 0.05
_TENSOR_TYPES = ("tensor<", "!torch.vtensor<")


def convert_module(name: str, load: ModuleLoader, importers: Sequence[Importer]) -> bytes:
    """Apply `importers` to the module that `load` returns, and return MLIR bytecode."""
    try:
        try:
            return call_in_child_process(_convert, name, load, importers)
        except ChildProcessCrashError:
            raise _find_crashing_op(name, load, importers) from None
    except UnsupportedOpError as error:
        raise create_import_error(name, *error.args) from None
    except ChildProcessCrashError as error:
        raise InputError(f"the importer cannot load this input: {error}", name, code=ErrorCode.CANNOT_IMPORT) from None


def parse_module(source: str | bytes) -> Any:
    return ir.Module.parse(source)


def _find_crashing_op(name: str, load: ModuleLoader, importers: Sequence[Importer]) -> UnsupportedOpError:
    """Bisect for the shortest prefix of the first function on which the passes crash."""

    def is_crashing(op_count: int) -> bool:
        try:
            call_in_child_process(_convert, name, load, importers, op_count)
        except ChildProcessCrashError:
            return True
        except UnsupportedOpError:
            pass
        return False

    ops = call_in_child_process(_describe_ops, name, load)
    index = bisect_left(range(1, len(ops) + 1), True, key=is_crashing)
    op_name, location = ops[index] if index < len(ops) else ("", "")
    return UnsupportedOpError(op_name, location, "the importer crashes or does not terminate on it")


def _convert(name: str, load: ModuleLoader, importers: Sequence[Importer], op_count: int | None = None) -> bytes:
    with _load_module(name, load) as module:
        if op_count is not None:
            _truncate_function(module, op_count)
        _limit_resources(module)
        for importer in importers:
            importer.convert(module)
        return to_bytecode(module)


def _describe_ops(name: str, load: ModuleLoader) -> list[tuple[str, str]]:
    with _load_module(name, load) as module:
        return [(get_source_name(op), str(op.location)) for op in _list_function_ops(module)[:-1]]


@contextmanager
def _load_module(name: str, load: ModuleLoader) -> Iterator[Any]:
    context = ir.Context()
    context.enable_multithreading(False)
    context.allow_unregistered_dialects = True
    with enter_context(context), ir.Location.unknown():
        try:
            module = load()
        except ir.MLIRError as error:
            raise diagnostics.convert_mlir_error(error, SourceMap(name)) from None
        yield module


def _list_function_ops(module: Any) -> list[Any]:
    """The ops in the entry block of the first function that has a body."""
    bodies = (op.regions[0].blocks for op in module.body.operations if op.operation.name == "func.func")
    return next(([op.operation for op in blocks[0].operations] for blocks in bodies if len(blocks)), [])


def _truncate_function(module: Any, op_count: int) -> None:
    """Keep the first `op_count` ops, and return all their tensors so that none is dead."""
    ops = _list_function_ops(module)
    function, block = ops[0].parent, ops[0].block
    for op in reversed(ops[op_count:]):
        op.erase()
    results = [value for op in ops[:op_count] for value in op.results if str(value.type).startswith(_TENSOR_TYPES)]
    ir.Operation.create("func.return", operands=results, ip=ir.InsertionPoint(block))
    function_type = ir.FunctionType.get(list(block.arguments.types), [value.type for value in results])
    function.attributes["function_type"] = ir.TypeAttr.get(function_type)
    function.attributes["res_attrs"] = ir.ArrayAttr.get([ir.DictAttr.get({})] * len(results))


def _limit_resources(module: Any) -> None:
    """Some rewrite patterns do not terminate. At a limit, the process ends as if it had crashed."""
    usage = resource.getrusage(resource.RUSAGE_SELF)
    op_count = sum(1 for _ in walk_operations(module.operation))
    cpu_seconds = 4 * (usage.ru_utime + usage.ru_stime) + _PASS_SECONDS + _PASS_SECONDS_PER_OP * op_count
    memory_bytes = 4 * 1024 * usage.ru_maxrss + _PASS_MEMORY_BYTES
    for key, limit in ((resource.RLIMIT_CPU, cpu_seconds), (resource.RLIMIT_DATA, memory_bytes)):
        soft_limit, hard_limit = resource.getrlimit(key)
        if soft_limit == resource.RLIM_INFINITY:
            resource.setrlimit(key, (int(limit), hard_limit))
