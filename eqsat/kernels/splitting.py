"""Kernel transformations that split loops, so that an op works on reshaped or packed operands."""

from dataclasses import replace

from eqsat.ir import affine
from eqsat.ir.affine import Expr
from eqsat.ir.types import DYNAMIC, Shape, TensorType, get_shape
from eqsat.kernels.builder import KernelBuilder, KernelOperand, OperandTypes, PackLayout
from eqsat.kernels.kernel import Kernel


def _split_loops(builder: KernelBuilder, factors: dict[int, Shape]) -> list[list[int]] | None:
    """Split loops into nests with the given trip counts, outermost first. Return each old loop's new loops."""
    loops_in_compound_indices = {
        loop
        for operand in builder.operands
        if operand.map
        for index in operand.map.results
        if index.dim is None
        for loop in index.dims
    }
    if loops_in_compound_indices & factors.keys():
        return None
    nests: list[list[int]] = []
    old_loops: list[Expr] = []
    reductions: list[bool] = []
    for loop, reduces in enumerate(builder.reductions):
        index = affine.get_constant_expr(0)
        nests.append([])
        for size in factors.get(loop, (1,)):
            nests[-1].append(len(reductions))
            index = index.scale(size) + affine.get_dim_expr(len(reductions))
            reductions.append(reduces)
        old_loops.append(index)
    builder.change_loops(old_loops, reductions)
    return nests


def expand_loops(operand_types: OperandTypes, kernel: Kernel, operand_index: int, shape: Shape) -> KernelBuilder | None:
    """Split loops so that operand `operand_index` has `shape`, which expands its own except for unit dimensions."""
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    before = builder.operands
    selected = before[operand_index]
    assert selected.map
    factors: dict[int, Shape] = {}
    remaining = [size for size in shape if size != 1]
    for index, size in zip(selected.map.results, get_shape(selected.type), strict=True):
        parts = _take_factors(remaining, size)
        if len(parts) > 1:
            if index.dim is None or selected.map.positions.count(index.dim) > 1:
                return None
            factors[index.dim] = parts
    nests = _split_loops(builder, factors)
    if nests is None or not _expand_operands(builder, before, factors, nests):
        return None
    _match_unit_dimensions(builder, operand_index, shape)
    return builder


def unroll_and_jam(operand_types: OperandTypes, kernel: Kernel, loop: int, width: int) -> KernelBuilder | None:
    """Split `loop` by `width`, and move the inner part innermost."""
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    before = builder.operands
    factors: dict[int, Shape] = {
        loop: (kernel.get_trip_counts([get_shape(tensor_type) for tensor_type in operand_types])[loop] // width, width)
    }
    nests = _split_loops(builder, factors)
    if nests is None or not _expand_operands(builder, before, factors, nests):
        return None
    inner = nests[loop][1]
    builder.reorder_loops([*(other for other in range(len(builder.reductions)) if other != inner), inner])
    return builder


def _expand_operands(
    builder: KernelBuilder, before: list[KernelOperand], factors: dict[int, Shape], nests: list[list[int]]
) -> bool:
    """Give the operands a dimension for each new loop. Only static ones with elements can be reshaped."""
    builder.set_operands(
        [_expand_operand(old, new, factors, nests) for old, new in zip(before, builder.operands, strict=True)]
    )
    changed = (old.type for old, new in zip(before, builder.operands, strict=True) if new.type is not old.type)
    return all(size > 0 for tensor_type in changed for size in get_shape(tensor_type))


def _take_factors(sizes: list[int], product: int) -> Shape:
    factors = []
    while product > 1:
        factors.append(sizes.pop(0))
        product //= factors[-1]
    return tuple(factors)


def _expand_operand(
    old: KernelOperand, new: KernelOperand, factors: dict[int, Shape], nests: list[list[int]]
) -> KernelOperand:
    if not old.map or not new.map or not isinstance(old.type, TensorType):
        return new
    indices: list[Expr] = []
    shape: list[int] = []
    for loop, index, size in zip(old.map.positions, new.map.results, old.type.shape, strict=True):
        split = loop is not None and loop in factors
        indices += map(affine.get_dim_expr, nests[loop or 0]) if split else [index]
        shape += factors[loop or 0] if split else [size]
    tensor_type = old.type.with_shape(tuple(shape))
    return replace(new, type=tensor_type, map=affine.get_affine_map(new.map.dims, indices))


def _match_unit_dimensions(builder: KernelBuilder, operand_index: int, shape: Shape) -> None:
    """Give an operand the unit dimensions of `shape`. An output has a loop of its own for each."""
    is_output = operand_index >= len(builder.inputs)
    loops = len(builder.reductions)
    if is_output:
        added = shape.count(1)
        builder.change_loops(
            [affine.get_dim_expr(added + loop) for loop in range(loops)], [False] * added + builder.reductions
        )
    operands = builder.operands
    selected = operands[operand_index]
    assert selected.map and isinstance(selected.type, TensorType)
    accesses = list(zip(selected.map.results, selected.type.shape, strict=True))
    non_unit_indices = (index for index, size in accesses if size != 1)
    units = (affine.get_dim_expr(loop) if is_output else affine.get_constant_expr(0) for loop in range(len(shape)))
    indexing_map = affine.get_affine_map(
        selected.map.dims, [next(units if size == 1 else non_unit_indices) for size in shape]
    )
    operands[operand_index] = replace(selected, type=selected.type.with_shape(shape), map=indexing_map)
    builder.set_operands(operands)
    needed = {loop for operand in builder.outputs if operand.map for loop in operand.map.positions}
    released = {index.dim for index, size in accesses if size == 1} - needed
    builder.reorder_loops([loop for loop in range(len(builder.reductions)) if loop not in released])


def tile_loops(
    operand_types: OperandTypes,
    kernel: Kernel,
    operand_index: int,
    dims: Shape,
    tiles: Shape,
    order: Shape,
    padding: int = 0,
) -> KernelBuilder | None:
    """Split loops so that operand `operand_index` is packed. The others are packed along the same loops."""
    required_layout = PackLayout(dims, tiles, order, padding)
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    before = builder.operands
    selected = before[operand_index]
    assert selected.map
    loops = selected.map.positions
    if None in loops or len(set(loops)) < len(loops):
        return None
    # How many tiles a loop has follows from the sizes of each operand.
    factors: dict[int, Shape] = {loops[dim] or 0: (DYNAMIC, size) for dim, size in zip(dims, tiles, strict=True)}
    if (nests := _split_loops(builder, factors)) is None:
        return None
    rank = {loops[dim]: order_index for order_index, dim in enumerate(required_layout.order)}
    packed = []
    for old, new in zip(before, builder.operands, strict=True):
        layout = required_layout if old is selected else _infer_layout(old, factors, rank)
        packed.append(_pack_operand(old, new, layout._replace(padding=padding), nests) if layout else new)
    builder.set_operands(packed)
    return builder


def _infer_layout(operand: KernelOperand, factors: dict[int, Shape], rank: dict[int | None, int]) -> PackLayout | None:
    if not operand.map:
        return None
    loops = operand.map.positions
    tiled = [(dim, sizes[1]) for loop, sizes in factors.items() for dim in range(len(loops)) if loops[dim] == loop]
    ordered = all(loop is not None and loop in rank for loop in loops)
    order = sorted(range(len(loops)), key=lambda dim: rank[loops[dim]] if ordered else dim)
    return PackLayout(tuple(dim for dim, _ in tiled), tuple(size for _, size in tiled), tuple(order)) if tiled else None


def _pack_operand(old: KernelOperand, new: KernelOperand, layout: PackLayout, nests: list[list[int]]) -> KernelOperand:
    assert old.map and new.map and isinstance(old.type, TensorType)
    outer, sizes, inner = list(new.map.results), list(old.type.shape), []
    for dim, size in zip(layout.dims, layout.tiles, strict=True):
        loop = old.map.positions[dim]
        assert loop is not None
        outer[dim] = affine.get_dim_expr(nests[loop][0])
        sizes[dim] = DYNAMIC if sizes[dim] == DYNAMIC else -(-sizes[dim] // size)
        inner.append(affine.get_dim_expr(nests[loop][1]))
    indexing_map = affine.get_affine_map(new.map.dims, [*(outer[dim] for dim in layout.order), *inner])
    tensor_type = old.type.with_shape((*(sizes[dim] for dim in layout.order), *layout.tiles))
    return replace(new, type=tensor_type, map=indexing_map, layout=layout)
