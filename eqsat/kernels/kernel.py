"""A structured op without its operands."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Block, Op, Value, get_blocks, walk
from eqsat.ir.types import DYNAMIC, Shape

GENERIC = "linalg.generic"

# The maps and the body of a named op hold the same information as these attributes.
_KNOWN_ATTRIBUTES = frozenset(
    {"operandSegmentSizes", "indexing_maps", "linalg.memoized_indexing_maps", "permutation", "dimensions"}
    | {"strides", "dilations", "cast", "kind"}
)


@dataclass(frozen=True, eq=False)
class Kernel:
    """Interned by a `KernelTable`. It has no shapes, so one kernel serves every size."""

    number: int
    name: str
    attributes: Attributes
    """For a generic, all except its maps, iterators and segments."""
    maps: tuple[AffineMap | None, ...]
    """One for each operand; None for a value that the body captures. The outputs come last."""
    reductions: tuple[bool, ...]
    """One for each loop."""
    outputs: int
    body: Block
    """It captures nothing: there is an argument for each operand."""
    has_duplicate_ops: bool

    @property
    def inputs(self) -> int:
        return len(self.maps) - self.outputs

    @property
    def yielded(self) -> list[Value]:
        return self.body.ops[-1].operands

    @property
    def has_unknown_attributes(self) -> bool:
        """Whether it has unknown attributes, which a transformation could invalidate."""
        return not _KNOWN_ATTRIBUTES.issuperset(self.attributes)

    @cached_property
    def steps(self) -> tuple[Op, ...]:
        """The payload: the ops of the body at any depth, without the final yield."""
        return tuple(nested for op in self.body.ops[:-1] for nested in walk(op))

    @cached_property
    def _used_values(self) -> set[Value]:
        return {value for op in self.steps for value in op.operands}.union(self.yielded)

    @cached_property
    def reads(self) -> tuple[bool, ...]:
        """For each operand, whether the body uses it."""
        return tuple(argument in self._used_values for argument in self.body.arguments)

    @cached_property
    def is_copy(self) -> bool:
        """Whether it only moves the elements of one operand: a copy, a transpose or a broadcast."""
        input_arguments = self.body.arguments[: self.inputs]
        return not self.steps and self.outputs == 1 and self.yielded[0] in input_arguments and None not in self.maps

    @property
    def has_redundant_ops(self) -> bool:
        """Whether a payload op duplicates an earlier one, or has only unused results."""
        return self.has_duplicate_ops or any(
            op.results and self._used_values.isdisjoint(op.results) for op in self.body.ops
        )

    def list_mapped_operands(self) -> Iterator[tuple[int, AffineMap]]:
        return ((index, indexing_map) for index, indexing_map in enumerate(self.maps) if indexing_map is not None)

    def get_trip_counts(self, shapes: Sequence[Shape]) -> list[int]:
        """Return the trip count of each loop, for operands of these shapes."""
        extents = [DYNAMIC] * len(self.reductions)
        for index, indexing_map in self.list_mapped_operands():
            for loop, size in zip(indexing_map.positions, shapes[index], strict=True):
                if loop is not None and extents[loop] == DYNAMIC:
                    extents[loop] = size
        return extents


class KernelTable:
    """The kernels of one run. Equal kernels are one object, whose number is its handle in the e-graph."""

    def __init__(self, hidden_properties: Callable[[Op], str]) -> None:
        self.all: list[Kernel] = []
        self._hidden_properties = hidden_properties
        self._by_key: dict[Hashable, Kernel] = {}

    def intern(
        self,
        name: str,
        attributes: Attributes,
        maps: Sequence[AffineMap | None],
        reductions: Sequence[bool],
        outputs: int,
        body: Block,
    ) -> Kernel:
        """Return the unique kernel with these fields. `body` is not copied, so the caller must not change it."""
        numbers = {argument: index for index, argument in enumerate(body.arguments)}
        header = (name, tuple(sorted(attributes.items())), tuple(maps), tuple(reductions), outputs)
        parts = self._get_block_key(body, numbers)
        kernel = self._by_key.get((header, parts))
        if kernel is None:
            has_duplicates = len(set(parts)) < len(parts)
            kernel = self._by_key[header, parts] = Kernel(
                len(self.all), name, attributes, *header[2:], body, has_duplicates
            )
            self.all.append(kernel)
        return kernel

    def get_op_key(self, op: Op) -> Hashable:
        """Return a key that is equal for ops that compute the same results from equal operands."""
        hidden = self._hidden_properties(op) if op.original is not None and not op.regions else ""
        return op.name, tuple(op.attributes.items()), hidden, tuple(result.type for result in op.results)

    def _get_block_key(self, block: Block, numbers: dict[Value, int]) -> tuple[Hashable, ...]:
        keys: list[Hashable] = [tuple(argument.type for argument in block.arguments)]
        for argument in block.arguments:
            numbers.setdefault(argument, len(numbers))
        for op in block.ops:
            nested = (
                tuple(self._get_block_key(nested_block, numbers) for nested_block in get_blocks(op))
                if op.regions
                else ()
            )
            keys.append((self.get_op_key(op), tuple(numbers[value] for value in op.operands), nested))
            for result in op.results:
                numbers[result] = len(numbers)
        return tuple(keys)
