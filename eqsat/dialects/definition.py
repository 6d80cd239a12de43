"""Op definitions and their registry: the counterpart of MLIR's op interfaces and traits."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import NamedTuple

from eqsat.dialects.enodes import ENode, Fact, InternTables, OperationState
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import ShapedType, UnrankedType

type OpPredicate = Callable[[Op], bool]
type Importer = Callable[[Op, InternTables], ENode | None]
"""Returns the e-node of an op, or None to fall back to the generic e-node."""
type Exporter = Callable[..., OperationState | None]
"""Takes the `EGraphQueries`, the e-node's type and its fields. Returns None if MLIR's verifier would reject the op."""
type Transfer = tuple[list[Value], list[Value]]
"""Sources and targets: each source may be forwarded unchanged to the target with the same index."""


class Effects(Enum):
    INFERRED = auto()
    """The dialect's definition decides, and otherwise MLIR's `MemoryEffectOpInterface`."""
    RECURSIVE = auto()
    """Only those of the nested ops. The op is removed if they have none and its results are unused."""
    TERMINATOR = auto()
    """None. The op is a part of its parent, and never moves."""
    NO_ACCESS = auto()
    """It accesses the elements of no buffer, whatever other effect it declares."""
    ALLOCATE = auto()
    """Its result is new storage. It only reads its memref operands."""
    REALLOCATE = auto()
    LOAD_GLOBAL = auto()
    STORE_GLOBAL = auto()


class ViewKind(Enum):
    """How the result is a view of operand 0 (`ViewLikeOpInterface`)."""

    CAST = auto()
    """The same elements at the same indices."""
    RESHAPE = auto()
    """The same elements at other indices."""
    SLICE = auto()
    """A subset of the elements."""
    BITCAST = auto()
    """The same bytes with another element type."""


class LoopBounds(NamedTuple):
    """The range of one induction variable. None is a value that is not a constant."""

    lower: int | None
    upper: int | None
    step: int | None


class IterArg(NamedTuple):
    """A value that a loop carries from one iteration to the next."""

    initial: Value
    argument: Value
    yielded: Value | None
    """None for a shared output, which the iterations insert into."""
    result: Value | None
    """None for scf.while, whose results need not correspond to its iteration arguments."""


@dataclass(frozen=True)
class LoopLike:
    """`LoopLikeOpInterface`."""

    get_bounds: Callable[[Op], list[LoopBounds]]
    get_iter_args: Callable[[Op], list[IterArg]] = lambda loop: []
    is_parallel: bool = False


class BranchKind(Enum):
    """An op that runs at most one of its regions, at most once, and returns what that region yields."""

    CONDITIONAL = auto()
    UNCONDITIONAL = auto()


@dataclass(frozen=True)
class JumpLike:
    """`BranchOpInterface`. The operands are divided into the op's own and one list for each successor."""

    get_operands: Callable[[Op], tuple[list[Value], list[list[Value]]]]
    update_attributes: Callable[[Op, list[Value], list[list[Value]]], None]


@dataclass(frozen=True, slots=True, kw_only=True)
class OpDefinition:
    """The properties of one op. The defaults describe an op about which nothing is known.

    For example, `register_op("tensor.insert", OpDefinition(destination_index=1, is_insertion=True))`.
    """

    effects: Effects = Effects.INFERRED
    is_speculatable: OpPredicate | None = None
    """Whether the op, apart from its regions, is defined for all operand values. By default the dialect decides."""

    view: ViewKind | None = None
    destination_index: int | None = None
    """The operand of which the result is a new version (`DestinationStyleOpInterface`)."""
    has_trailing_destinations: bool = False
    """The last operands are the destinations, one for each result."""
    is_insertion: bool = False
    """The op replaces only a subset of its destination (`SubsetInsertionOpInterface`)."""
    aliases_operand: bool = True
    """False if a view or an insertion can reuse its operand's buffer, but never denotes that memory to the user."""
    is_initializer: bool = False
    """The result is a typical destination: its elements are undefined or all equal."""

    loop: LoopLike | None = None
    branch: BranchKind | None = None
    jump: JumpLike | None = None
    allows_code_motion: bool = False
    """Pure ops may move into and out of the regions."""
    list_transfers: Callable[[Op], list[Transfer]] | None = None
    """The values that the op forwards, if `loop`, `branch` and `jump` do not imply them."""
    is_function: bool = False
    is_call: bool = False
    is_return: bool = False

    importer: Importer | None = None
    known_attributes: Collection[str] | None = ()
    """The attributes that `importer` converts, or None for all. An op with any other one gets the generic e-node."""
    exporters: Mapping[str, Exporter] = field(default_factory=dict)
    """For each constructor of `rules/schema.egg` that stands for this op, the conversion back."""
    list_facts: Callable[[Op, InternTables], Iterable[Fact]] | None = None
    """The facts about the op that its e-node does not show."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DialectDefinition:
    """The properties of all ops whose names have a given prefix."""

    is_pure: bool = False
    """Its ops have no effects unless they have a memref operand."""
    is_generated: bool = False
    """Rules and schedules create its ops, and only ones whose effects are on their memref operands."""
    is_speculatable: OpPredicate = lambda op: False
    has_opaque_regions: bool = False
    """A region is the op's own formula or pattern, and is not optimised."""


GENERIC_OP = "*"
"""The name under which the conversion of ops without an importer is registered."""
STRUCTURED_OP = "linalg.*"
"""The name under which the properties of all ops with indexing maps are registered."""

_UNKNOWN_OP = OpDefinition()
_OPS: dict[str, OpDefinition] = {}
_DIALECTS = {"": DialectDefinition()}
_EXPORTING_OPS: dict[str, OpDefinition] = {}


def register_op(names: str | Iterable[str], definition: OpDefinition) -> None:
    """Make `definition` the only definition of one op, or of several that have equal properties."""
    for name in [names] if isinstance(names, str) else names:
        if name in _OPS:
            raise ValueError(f"the op {name!r} is already defined")
        _OPS[name] = definition
    for constructor in definition.exporters:
        if constructor in _EXPORTING_OPS:
            raise ValueError(f"the constructor {constructor!r} already has an exporter")
        _EXPORTING_OPS[constructor] = definition


def register_dialect(prefixes: str | Iterable[str], definition: DialectDefinition) -> None:
    _DIALECTS.update(dict.fromkeys([prefixes] if isinstance(prefixes, str) else prefixes, definition))
    get_dialect.cache_clear()


def get_definition(op_name: str) -> OpDefinition:
    return _OPS.get(op_name, _UNKNOWN_OP)


def get_constructor_definition(constructor: str) -> OpDefinition:
    """Return the definition of the op that an e-node with `constructor` stands for."""
    return _EXPORTING_OPS.get(constructor, _UNKNOWN_OP)


@cache
def get_dialect(op_name: str) -> DialectDefinition:
    """Return the definition that is registered for the longest prefix of `op_name`."""
    return _DIALECTS[max(filter(op_name.startswith, _DIALECTS), key=len)]


def select_op_names(
    predicate: Callable[[OpDefinition], object], dialects: str | tuple[str, ...] = ""
) -> frozenset[str]:
    """Return the names that start with `dialects` and whose definitions satisfy `predicate`."""
    return frozenset(name for name, definition in _OPS.items() if name.startswith(dialects) and predicate(definition))


def has_static_shapes(op: Op) -> bool:
    """Return whether no operand or result of `op` is unranked or has a dynamic size."""
    for value in (*op.operands, *op.results):
        if isinstance(value.type, UnrankedType) or (isinstance(value.type, ShapedType) and not value.type.static):
            return False
    return True


def list_trailing_iter_args(loop: Op) -> list[IterArg]:
    """Return the iteration arguments of a loop that has one last operand and one last argument for each result."""
    if not loop.results:
        return []
    start = -len(loop.results)
    yielded: Sequence[Value | None] = loop.body.ops[-1].operands or [None] * len(loop.results)
    return list(map(IterArg, loop.operands[start:], loop.body.arguments[start:], yielded, loop.results, strict=True))
