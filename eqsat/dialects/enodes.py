"""E-nodes and their fields. The constructors are declared in `rules/schema.egg`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from eqsat.ir import attributes, types
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attribute, Attributes
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import Type
from eqsat.kernels.kernel import Kernel, KernelTable
from eqsat.mlir import Document

type EClasses = tuple[int, ...]
type Fact = tuple[str, tuple[Any, ...]]
"""A relation and its fields, which hold values and e-nodes as the fields of an `ENode` do."""


class ENode(NamedTuple):
    """A field of sort `Value` holds a `Value` or a nested e-node on import, and an e-class id on export."""

    constructor: str
    type: Type
    fields: tuple[Any, ...]

    @property
    def is_constant(self) -> bool:
        return self.constructor in ("Index", "Int", "Constant", "SplatConstant")


class Window(NamedTuple):
    """The parameters of a slice."""

    offsets: tuple[Any, ...]
    sizes: tuple[Any, ...]
    strides: tuple[Any, ...]
    retained_dims: tuple[int, ...]
    """The dimensions that a rank-reducing slice does not drop. The others have size 1."""


class Tiling(NamedTuple):
    """The `inner_dims_pos`, inner tile sizes and `outer_dims_perm` of a pack or an unpack."""

    dims: tuple[int, ...]
    tiles: tuple[Any, ...]
    order: tuple[int, ...]


class OperationState(NamedTuple):
    """The op that an e-node stands for."""

    name: str
    operands: EClasses
    """Including the values that the op's region captures."""
    attributes: Attributes
    kernel: Kernel | None = None
    build: Callable[[list[Value], object], list[Op]] | None = None
    """Creates the ops from operands and a location, if `name` and `attributes` are not sufficient."""
    helpers: tuple[str, ...] = ()
    """The names of the other ops that `build` creates."""


@dataclass
class InternTables:
    """Resolves the kernel handles and attribute texts inside e-nodes."""

    document: Document
    kernels: KernelTable
    drop_annotations: bool = False
    """Import an op even if its e-node cannot hold all its attributes, because no such op will remain in the output."""
    opaque_ops: dict[tuple[str, str], Op] = field(default_factory=dict)
    """For each name and attribute text of an `Op1`, `Op2`, `Op3` or `OpN`, an op that has them."""


class EGraphQueries(Protocol):
    """What an exporter may query about e-classes."""

    tables: InternTables

    @property
    def types(self) -> dict[int, Type]: ...

    @property
    def integers(self) -> dict[int, int]: ...

    @property
    def constants(self) -> dict[int, Attribute]:
        """The scalar constants, integers included."""

    def find_index_eclass(self, value: int) -> int | None:
        """Return the e-class of the index constant `value`."""


def create_enode(constructor: str, op: Op, *fields: Any) -> ENode:
    """Return an e-node that has the result types of `op`."""
    return ENode(constructor, types.pack_result_types(tuple(result.type for result in op.results)), fields)


def to_index_field(entry: int | Value) -> ENode | Value:
    return ENode("Index", types.INDEX, (entry,)) if isinstance(entry, int) else entry


def to_index_fields(entries: Iterable[int | Value]) -> tuple[ENode | Value, ...]:
    return tuple(map(to_index_field, entries))


def to_size_fields(shaped_type: Type, dynamic_sizes: Iterable[Value]) -> tuple[ENode | Value, ...]:
    """Return one size for each dimension of `shaped_type`, given the operands for the dynamic ones."""
    operands = iter(dynamic_sizes)
    return to_index_fields(next(operands) if size == types.DYNAMIC else size for size in types.get_shape(shaped_type))


def select_dynamic_sizes(shaped_type: Type, sizes: Sequence[int]) -> EClasses:
    """The inverse of `to_size_fields`."""
    shape = types.get_shape(shaped_type)
    return tuple(eclass for size, eclass in zip(shape, sizes, strict=True) if size == types.DYNAMIC)


def split_static_entries(eclasses: Sequence[int], constants: Sequence[int | None]) -> tuple[Attribute, EClasses]:
    """Return an attribute like `static_sizes` that holds `constants`, and the e-classes of the None entries."""
    attribute = attributes.create_integer_array(DYNAMIC_ENTRY if entry is None else entry for entry in constants)
    return attribute, tuple(eclass for eclass, entry in zip(eclasses, constants, strict=True) if entry is None)


def get_static_sizes(shape: Iterable[int]) -> list[int | None]:
    """Return `shape` with None for each dynamic size."""
    return list(map(types.get_static_size, shape))
