"""The edge cases that guards typically exclude, so that the generator can produce them more often."""

from collections.abc import Iterable
from enum import Enum, auto

from eqsat.rewrite.expression import Call, Expression, walk_expressions


class EdgeCase(Enum):
    """A rare property of programs, which the author of a rule may have overlooked."""

    DYNAMIC_SIZES = auto()
    """A size that is static in one type and dynamic in a related one."""
    SIZES = auto()
    """Equal types with different run-time sizes."""
    ENCODING = auto()
    STRIDES = auto()
    ZERO = auto()
    """A size or a stride of 0."""
    DEAD_CODE = auto()
    """Inconsistent sizes in code that never runs."""
    EXTREMES = auto()
    """The minimum and maximum integers."""
    MAPS = auto()
    """An indexing map that is not a permutation."""
    PARTIAL_TILES = auto()
    TRAPS = auto()
    """A payload with a division."""
    RANK = auto()
    """An unranked tensor, or a vector."""


_KEYWORDS = {
    EdgeCase.DYNAMIC_SIZES: {
        "is-static",
        "size-product",
        "DynamicDim",
        "-1",
        "type",
        "shape",
        "sizes",
        "more-static-type",
        "gather-ints",
    },
    EdgeCase.SIZES: {"sizes", "Dim", "shape", "is-static"},
    EdgeCase.STRIDES: {"strides", "Window"},
    EdgeCase.PARTIAL_TILES: {"whole-tiles", "tiles-divide-shape", "undef-padded-pack", "padding"},
    EdgeCase.TRAPS: {"never-traps"},
    EdgeCase.ENCODING: {"type", "Tensor"},
    EdgeCase.ZERO: {"0", "Window", "steps"},
    EdgeCase.DEAD_CODE: {"product", "size-product", "vec-length", "shape", "DynamicDim", "Index", "-1", "0", "<", ">="},
    EdgeCase.EXTREMES: {"in-range", "max-signed-value", "min", "max", "<", "<=", ">", ">="},
    EdgeCase.MAPS: {
        "permutation-output",
        "elementwise",
        "output",
        "input",
        "permutation-length",
        "vec-length",
        "erase-sizes",
    },
    EdgeCase.RANK: {"shape", "max-signed-value"},
}


def infer_edge_cases(guards: Iterable[Expression]) -> list[EdgeCase]:
    """Return the edge cases that `guards` may exclude, judging by the names and literals in them."""
    atoms = {node.head if isinstance(node, Call) else str(node) for node in walk_expressions(guards)}
    return [edge_case for edge_case, keywords in _KEYWORDS.items() if keywords & atoms]
