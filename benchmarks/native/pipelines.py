"""Upstream bufferization pipelines: six optimising ones, and an unoptimised reference."""

import time
from collections import defaultdict
from dataclasses import dataclass

from benchmarks.native.module import WRITABLE, Module
from benchmarks.native.toolchain import run_passes
from eqsat.ir import attributes, types
from eqsat.ir.operation import Block, Op, Value, get_blocks, walk
from eqsat.support.errors import InputError

_FUSE = ("linalg-fuse-elementwise-ops", "canonicalize")
_GENERALIZE = ("canonicalize", "linalg-generalize-named-ops", "linalg-fold-unit-extent-dims", "canonicalize")
_PREPARATION = {
    "plain": ("canonicalize",),
    "cse": ("canonicalize", "cse"),
    "fuse": ("canonicalize", *_FUSE),
    "fuse-cse": ("canonicalize", "cse", *_FUSE, "cse"),
    "fuse-all": (*_GENERALIZE, *_FUSE),
    "fuse-all-cse": ("cse", *_GENERALIZE, *_FUSE, "cse"),
}
_ONE_SHOT_OPTIONS = (
    "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map allow-return-allocs-from-loops"
)
_BUFFERIZE = (
    "eliminate-empty-tensors",
    f"one-shot-bufferize{{{_ONE_SHOT_OPTIONS}}}",
    "canonicalize",
    "cse",
    "canonicalize",
)
_DEALLOCATE = (
    "func.func(buffer-loop-hoisting)",
    "canonicalize",
    "ownership-based-buffer-deallocation",
    "canonicalize",
    "buffer-deallocation-simplification",
    "bufferization-lower-deallocations",
    "cse",
    "canonicalize",
)
# Upstream's folders and its in-place analysis have known miscompiles, so the reference uses neither.
_BUFFERIZE_WITH_COPIES = (
    "inline{default-pipeline=}",
    "symbol-dce",
    "convert-elementwise-to-linalg",
    f"one-shot-bufferize{{{_ONE_SHOT_OPTIONS} copy-before-write}}",
)

PIPELINES = tuple(_PREPARATION)
"""The names of the upstream pipelines."""


@dataclass(frozen=True)
class Bufferized:
    text: str
    compile_seconds: float
    """Wall time, including the start-up of the child process."""


def run_upstream_pipeline(text: str, pipeline: str) -> Bufferized:
    """Bufferize `text` with one of `PIPELINES`, and free each buffer after its last use."""
    if pipeline not in _PREPARATION:
        raise InputError(f"there is no pipeline {pipeline!r}; the pipelines are {', '.join(PIPELINES)}")
    marked_text = _mark_arguments_read_only(Module(text))
    started = time.perf_counter()
    bufferized = run_passes(marked_text, [*_PREPARATION[pipeline], *_BUFFERIZE, *_DEALLOCATE])
    seconds = time.perf_counter() - started
    module = Module(bufferized)
    for op in list(walk(module.program)):
        for block in get_blocks(op):
            _hoist_deallocations(block)
    return Bufferized(module.format_text(), seconds)


def bufferize_with_copies(module: Module) -> Module:
    """The reference bufferization: each write goes to a new copy, and nothing is freed."""
    return Module(run_passes(_mark_arguments_read_only(module), _BUFFERIZE_WITH_COPIES))


def _mark_arguments_read_only(module: Module) -> str:
    """One-shot bufferization overwrites a tensor argument unless told not to. eqsat's default is the opposite."""
    read_only = {WRITABLE: attributes.create_integer(False, types.BOOL)}
    marked = [
        attributes.create_dictionary({**read_only, **existing} if isinstance(type_, types.TensorType) else existing)
        for type_, existing in zip(module.main_type.inputs, module.list_argument_attributes(), strict=True)
    ]
    module.main.attributes = {**module.main.attributes, "arg_attrs": attributes.create_array(marked)}
    return module.format_text()


def _hoist_deallocations(block: Block) -> None:
    """Move each free up to the buffer's last use, as upstream's optimize-allocation-liveness does.

    IREE's build lacks that pass, and without it upstream's peak would be unfairly high.
    """
    aliased_buffers: dict[Value, set[Value]] = {}
    last_use: dict[Value, int] = {}
    deallocs: list[tuple[int, Op]] = []
    for index, op in enumerate(block.ops):
        if op.name == "memref.alloc":
            aliased_buffers[op.result] = {op.result}
        elif op.name == "memref.dealloc" and op.operands[0] in aliased_buffers.get(op.operands[0], ()):
            deallocs.append((index, op))
        else:
            used = {
                buffer for nested in walk(op) for value in nested.operands for buffer in aliased_buffers.get(value, ())
            }
            last_use.update(dict.fromkeys(used, index))
            aliased_buffers.update({result: used for result in op.results if _is_buffer(result.type)})

    deallocs_after: dict[int, list[Op]] = defaultdict(list)
    for index, dealloc in deallocs:
        deallocs_after[min(index, last_use.get(dealloc.operands[0], index))].append(dealloc)
    moved = {dealloc for _, dealloc in deallocs}
    block.ops = [
        new_op
        for index, op in enumerate(block.ops)
        for new_op in (deallocs_after[index] if op in moved else [op, *deallocs_after[index]])
    ]


def _is_buffer(type_: types.Type) -> bool:
    return isinstance(type_, types.MemRefType | types.UnrankedType) and not types.is_tensor(type_)
