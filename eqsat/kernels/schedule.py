"""How a loop nest is tiled, ordered, vectorized and packed, and what follows from that for each memory access."""

import math
from enum import Enum, auto
from typing import NamedTuple

from eqsat.ir.types import BOOL, get_shape
from eqsat.kernels.nest import Access, LoopNest, Node, is_vector_element, walk_dependencies

NO_LOOP = -1
TRANSPOSE_BLOCK = 4
"""The side of the blocks that are transposed in registers. With f32, one row of a block is a 128-bit lane."""
MAX_TILE_VECTORS = 256
MAX_LANE_COUNT = 256
_MIN_HALVED_TILE = 4
_MAX_GROWTH = 2
"""Of a constant when it is packed, by padding or by unfolding a window."""


class Schedule(NamedTuple):
    """A row of `has-schedule` in rules/schedule/schedules.egg. Loops are identified by their position in the nest."""

    vector_loop: int
    """The loop whose iterations are vector lanes, or NO_LOOP."""
    lane_count: int
    tile: tuple[int, ...]
    """For each loop, the number of iterations that one unrolled body covers."""
    order: tuple[int, ...]
    """The loops, outermost first."""
    pack_depth: int
    """If not 0, values that the loops from this depth on reuse are copied to contiguous panels before those loops."""
    block: tuple[int, ...]
    """For each loop, the iterations in one cache block, or 0. The loops over blocks are outside all others."""

    @property
    def packs_whole_block(self) -> bool:
        """Whether the panels of all tiles in a block of the vector loop are packed at once, before that loop."""
        return bool(
            self.pack_depth and self.order[self.pack_depth - 1] == self.vector_loop and self.block[self.vector_loop]
        )

    def list_blocked_loops(self) -> list[int]:
        """Outermost first, which is the reduction loop if it is blocked."""
        return [loop for loop in reversed(self.order) if self.block[loop]]

    def get_unroll_factor(self, loop: int) -> int:
        return self.tile[loop] // self.lane_count if loop == self.vector_loop else self.tile[loop]


def list_dynamic_tile_sizes(nest: LoopNest, schedule: Schedule, loop: int, tile_size: int) -> list[int]:
    """Return the sizes of the tiles that cover a dynamic extent of `loop`, each as often as it fits."""
    unit = schedule.lane_count if loop == schedule.vector_loop else 1
    if loop < nest.parallel_count and unit == 1 and tile_size >= _MIN_HALVED_TILE:
        return [tile_size, tile_size // 2, unit]
    return [tile_size, unit] if unit < tile_size else [unit]


class AccessPattern(Enum):
    """How the lanes of one vector move between memory and a register."""

    SCALAR = auto()
    """All lanes are one element."""
    CONTIGUOUS = auto()
    STRIDE_TWO = auto()
    TRANSPOSED = auto()
    """Another unrolled loop is contiguous, so blocks move along that loop and are transposed in registers."""
    PER_LANE = auto()


def classify_access(
    nest: LoopNest, access: Access, schedule: Schedule, tile: tuple[int, ...] | None = None
) -> AccessPattern:
    """`tile` overrides that of `schedule`, for a remainder or for the loops that fill a panel."""
    if schedule.vector_loop == NO_LOOP:
        return AccessPattern.SCALAR
    strides = nest.get_static_strides(access.address)
    lane_stride = strides[schedule.vector_loop]
    if lane_stride == 0:
        return AccessPattern.SCALAR
    # A vector of i1 is packed into bits, whereas a memref has one byte for each element.
    if access.element is BOOL or not is_vector_element(access.element):
        return AccessPattern.PER_LANE
    if lane_stride == 1:
        return AccessPattern.CONTIGUOUS
    if find_transposed_loop(nest, access, schedule, tile or schedule.tile) is not None:
        return AccessPattern.TRANSPOSED
    return AccessPattern.STRIDE_TWO if lane_stride == 2 else AccessPattern.PER_LANE


def find_transposed_loop(nest: LoopNest, access: Access, schedule: Schedule, tile: tuple[int, ...]) -> int | None:
    """Return a loop along which `access` is contiguous, and whose `tile` spans a block."""
    if schedule.lane_count % TRANSPOSE_BLOCK:
        return None
    for loop, stride in enumerate(nest.get_static_strides(access.address)):
        if stride == 1 and loop != schedule.vector_loop and tile[loop] >= TRANSPOSE_BLOCK:
            return loop
    return None


def find_packed_nodes(nest: LoopNest, schedule: Schedule) -> list[Node]:
    """Return the last nodes that vary along the lanes and a reduction, but along no parallel loop inside the pack."""
    if not schedule.pack_depth:
        return []
    inner_loops = schedule.order[schedule.pack_depth : nest.parallel_count]
    packable = {
        node
        for node in nest.nodes
        if schedule.vector_loop in node.loops
        and node.loops.isdisjoint(inner_loops)
        and not node.loops.isdisjoint(nest.reduction_loops)
        and node not in nest.carried_nodes
        and len(node.results) == 1
        and is_vector_element(node.results[0].type)
        and node.results[0].type is not BOOL
        and not any(dependency.guards for dependency in walk_dependencies([node]))
    }
    used = {operand for node in nest.nodes if node not in packable for operand in node.operands}
    used.difference_update(find_constant_nodes(nest, schedule))
    return [node for node in nest.nodes if node in packable and node in used]


def find_constant_nodes(nest: LoopNest, schedule: Schedule) -> list[Node]:
    """Return the loads of constants that vary along the lanes and a reduction. They are packed at compile time."""
    vector_loop = schedule.vector_loop
    if not nest.constant_buffers or vector_loop not in range(nest.parallel_count):
        return []
    # An op that is computed for each lane would read the constant in its original layout.
    if any(node.operands and not node.is_speculatable for node in nest.nodes):
        return []
    buffers = [access.buffer for access in nest.accesses]

    def is_packable(node: Node, access: Access) -> bool:
        extents = {loop: nest.loops[loop].extent.constant or 0 for loop in node.loops}
        if vector_loop not in node.loops or node.loops.isdisjoint(nest.reduction_loops) or node.guards:
            return False
        if access.element is BOOL or not is_vector_element(access.element) or buffers.count(access.buffer) > 1:
            return False
        extents[vector_loop] += -extents[vector_loop] % schedule.tile[vector_loop]
        is_static = set(access.address.symbols).issubset(loop.variable for loop in nest.loops)
        is_linear = None not in nest.get_static_strides(access.address)
        return (
            is_static
            and is_linear
            and 0 < math.prod(extents.values()) <= _MAX_GROWTH * get_shape(access.buffer.type)[0]
        )

    return [
        node
        for node in nest.nodes
        if isinstance(node.definition, Access)
        and node.definition.buffer in nest.constant_buffers
        and is_packable(node, node.definition)
    ]


def get_constant_layout(nest: LoopNest, node: Node, schedule: Schedule) -> list[int]:
    """Return the loops that index a packed constant, outermost first. The lanes of one tile are inside all of them."""
    return sorted(node.loops, key=lambda loop: (loop >= nest.parallel_count, loop == schedule.vector_loop, loop))


def list_constant_strides(nest: LoopNest, node: Node, schedule: Schedule) -> list[int]:
    """Return the stride of each loop in a packed constant. That of the vector loop is for the start of a tile."""
    strides, tile_size = [0] * len(nest.loops), schedule.tile[schedule.vector_loop]
    size = tile_size
    for loop in reversed(get_constant_layout(nest, node, schedule)):
        extent = nest.loops[loop].extent.constant or 0
        if loop == schedule.vector_loop:
            strides[loop], size = size // tile_size, size * math.ceil(extent / tile_size)
        else:
            strides[loop], size = size, size * extent
    return strides


def find_violation(nest: LoopNest, schedule: Schedule, *, may_reassociate: bool) -> str | None:
    """Return why `schedule` could change the result of `nest`, or None if it is legal."""
    vector_loop, lane_count, tile, order, pack_depth, block = schedule
    loop_count, parallel_count = len(nest.loops), nest.parallel_count
    if sorted(order) != list(range(loop_count)) or list(order[parallel_count:]) != list(nest.reduction_loops):
        return f"the order must list {parallel_count} parallel loops, followed by the other loops in ascending order"
    if len(tile) != loop_count or min(tile, default=1) < 1:
        return f"the tile must have {loop_count} positive sizes"
    fixed_loops = nest.reduction_loops if nest.is_sequential else nest.reduction_loops[:-1]
    if any(tile[loop] > 1 for loop in fixed_loops):
        return "only parallel loops and the innermost reduction loop can be tiled"
    if len(block) != loop_count or any(size < 0 or size % tile[loop] for loop, size in enumerate(block)):
        return f"the block must have {loop_count} sizes, each a multiple of the tile size or 0"
    if any(block[loop] for loop in (nest.reduction_loops if nest.is_sequential else nest.reduction_loops[1:])):
        return "only parallel loops and the outermost reduction loop can be blocked"
    if any(block[loop] % TRANSPOSE_BLOCK for loop in nest.reduction_loops):
        return f"a block of a reduction loop must be a multiple of {TRANSPOSE_BLOCK}"
    if vector_loop != NO_LOOP and not (0 <= vector_loop < loop_count and nest.is_vectorizable(vector_loop)):
        return f"loop {vector_loop} cannot be vectorized"
    if vector_loop in nest.reduction_loops and not (nest.is_associative or may_reassociate):
        return f"the reduction along loop {vector_loop} is not associative"
    if not 0 < lane_count <= MAX_LANE_COUNT or lane_count.bit_count() != 1:
        return f"the lane count must be a power of two up to {MAX_LANE_COUNT}"
    if vector_loop != NO_LOOP and tile[vector_loop] % lane_count:
        return "the lane count must divide the tile size of the vector loop"
    if math.prod(map(schedule.get_unroll_factor, range(loop_count))) > MAX_TILE_VECTORS:
        return f"the tile has more than {MAX_TILE_VECTORS} vectors"
    outer_loops = order[:pack_depth]
    if pack_depth and not (0 < pack_depth <= parallel_count and vector_loop in outer_loops):
        return "panels must be packed inside the vector loop and outside the reduction loops"
    if any(tile[loop] > 1 for loop in outer_loops if loop != vector_loop):
        return "of the loops around a pack, only the vector loop can be tiled"
    return None
