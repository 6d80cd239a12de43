"""The invariants that no comparison of values can check: types, encodings, and how often side effects run."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from eqsat.dialects import ENode
from eqsat.egraph.snapshot import Snapshot
from eqsat.fuzz.case import Failure
from eqsat.fuzz.trace import ExecutionTrace
from eqsat.ir.types import TensorType, Type
from eqsat.transforms.encoding import EGraphInput

# These only move elements, so a change of encoding across one is an explicit conversion.
_DATA_MOVEMENT_FAMILIES = {
    "Cast": "cast",
    "Pack": "pack",
    "Unpack": "unpack",
    **dict.fromkeys(("Pad", "PadWith"), "pad"),
    **dict.fromkeys(("ExtractSlice", "FlowSlice"), "slice"),
    **dict.fromkeys(("Reshape", "Collapse", "Expand", "FlowReshape", "FlowBitcast", "tensor.reshape"), "reshape"),
}

type _Conversion = tuple[str, str, str]
"""A family of ops, and the encodings of the source and the result."""


def find_invariant_violation(egraph_input: EGraphInput, snapshot: Snapshot, trace: ExecutionTrace) -> Failure | None:
    violations = (
        *_check_refinement_types(snapshot),
        *_check_encodings(egraph_input, snapshot),
        *_check_execution_counts(egraph_input, snapshot, trace),
    )
    return violations[0] if violations else None


def _check_refinement_types(snapshot: Snapshot) -> Iterator[Failure]:
    types = snapshot.types
    for old, new in snapshot.read_rows("refines"):
        if old in types and new in types and types[old] is not types[new]:
            yield Failure("ill-typed", f"a value of {types[new]} cannot refine one of {types[old]}")


def _check_encodings(egraph_input: EGraphInput, snapshot: Snapshot) -> Iterator[Failure]:
    allowed = set(_list_conversions(egraph_input.nodes, lambda source: egraph_input.nodes[source.number].type))
    while composed := _compose_conversions(allowed) - allowed:
        allowed |= composed
    members = (node for nodes in snapshot.nodes.values() for node in nodes)
    for family, old, new in _list_conversions(members, snapshot.types.get):
        if (family, old, new) not in allowed:
            change = f"changes the encoding from {old or 'none'} to {new or 'none'}"
            yield Failure("encoding", f"a new {family} {change}, which no {family} of the program does")


def _compose_conversions(conversions: set[_Conversion]) -> set[_Conversion]:
    return {
        (family, source, result)
        for family, source, middle in conversions
        for other_family, other_source, result in conversions
        if (family, middle) == (other_family, other_source)
    }


def _list_conversions(nodes: Iterable[ENode], get_type: Callable[[Any], Type | None]) -> Iterator[_Conversion]:
    for constructor, result_type, fields in nodes:
        name, operands = (fields[0], fields[2:]) if constructor == "Op2" else (constructor, fields)
        source_type = get_type(operands[0]) if name in _DATA_MOVEMENT_FAMILIES else None
        before, after = (
            type_.encoding if isinstance(type_, TensorType) else "" for type_ in (source_type, result_type)
        )
        if source_type and before != after:
            yield _DATA_MOVEMENT_FAMILIES[name], before, after


def _check_execution_counts(egraph_input: EGraphInput, snapshot: Snapshot, trace: ExecutionTrace) -> Iterator[Failure]:
    """Check `runs-once`, by which an op is replaced by one execution of a region, or is removed."""
    for number, region_index in snapshot.read_rows("runs-once"):
        op = egraph_input.skeleton_ops[number].op
        if op.name == "cf.assert" and trace.has_fault_at(op):
            yield Failure("effect", "a cf.assert is dropped, although it fails on some input")
        expected_counts = [int(index == region_index) for index in range(len(op.regions))]
        for state in (candidate for candidate in trace.states if op in candidate.blocks[-1].ops):
            counts = [
                state.execution_counts[blocks[0]] if blocks else expected_count
                for blocks, expected_count in zip(op.regions, expected_counts, strict=True)
            ]
            if counts != expected_counts:
                yield Failure("effect", f"the regions of an {op.name} run {counts} times, and not {expected_counts}")
