"""The bytes that one execution of an op allocates and copies. For a tensor op they predict its bufferization."""

from eqsat.cost.site import Contents, Site, ValueInfo
from eqsat.dialects import control, get_definition, storage
from eqsat.ir.types import is_tensor
from eqsat.kernels.kernel import Kernel

# Equal empties and fills are one e-class, so their buffer is charged to each op that writes into them.
_SHARED_INITIALIZERS = frozenset({"tensor.empty", "flow.tensor.empty", "linalg.fill"})
_NON_ALLOCATING_OPS = (
    storage.COPY_FREE_TENSOR_OPS | control.LOOPS | control.BRANCHES | _SHARED_INITIALIZERS | {"arith.constant"}
)
_OPS_COPYING_FIRST_OPERAND = frozenset(
    {"tensor.pad", "linalg.pack", "linalg.unpack", "flow.tensor.clone", "memref.copy", "bufferization.clone"}
)


def count_allocated_bytes(site: Site) -> float:
    if site.name in storage.ALLOCATIONS:
        return site.results[0].bytes
    if site.name in _NON_ALLOCATING_OPS or _is_buffer_select(site):
        return 0.0
    if site.name in storage.INSERTIONS:
        destination, _ = _split_insertion_operands(site)
        return 0.0 if destination.contents is Contents.COMPUTED else destination.bytes
    return sum(result.bytes for result in site.results if is_tensor(result.type))


def count_copied_bytes(site: Site) -> float:
    if site.name in _OPS_COPYING_FIRST_OPERAND:
        return site.operands[0].bytes
    if site.name == "tensor.concat":
        return site.results[0].bytes
    if site.name in storage.INSERTIONS:
        destination, other_operands = _split_insertion_operands(site)
        inserted_bytes = sum(operand.bytes for operand in other_operands)
        return inserted_bytes + (destination.bytes if destination.contents is Contents.BORROWED else 0.0)
    if is_structured(site) and site.kernel and _is_data_movement(site.kernel) and site.operands[0].bytes:
        return site.operands[-1].bytes
    return 0.0


def count_duplicated_bytes(site: Site) -> float:
    """Return the size of the read-only inputs whose elements a structured op on tensors yields unchanged."""
    kernel = site.kernel
    if not kernel or not site.results or not is_structured(site):
        return 0.0
    return sum(
        operand.bytes
        for argument, operand in zip(kernel.body.arguments[: kernel.inputs], site.operands, strict=False)
        if operand.contents is Contents.BORROWED and argument in kernel.yielded
    )


def is_structured(site: Site) -> bool:
    return site.kernel is not None and site.name.startswith("linalg.")


def may_run_in_place(site: Site) -> bool:
    """Return whether the op reads elementwise a computed operand of its result's type, and so may overwrite it."""
    kernel = site.kernel
    if not kernel or not is_structured(site) or any(kernel.reductions) or kernel.outputs != 1:
        return False
    result = site.operands[-1]
    return any(
        kernel.reads[index]
        and operand.contents is Contents.COMPUTED
        and operand.type is result.type
        and _is_elementwise_access(kernel, index, result)
        for index, operand in enumerate(site.operands)
    )


def _split_insertion_operands(site: Site) -> tuple[ValueInfo, tuple[ValueInfo, ...]]:
    """Return the destination of an insertion, and its other operands: the source and scalar indices."""
    index = get_definition(site.name).destination_index
    assert index is not None
    return site.operands[index], site.operands[:index] + site.operands[index + 1 :]


def _is_data_movement(kernel: Kernel) -> bool:
    """Return whether `kernel` yields an input element, or an element that it gathers with a load."""
    defining_op = kernel.yielded[0].op
    return kernel.is_copy or any(
        op is defining_op and op.name in ("tensor.extract", "memref.load") for op in kernel.steps
    )


def _is_buffer_select(site: Site) -> bool:
    """A select with a scalar condition bufferizes to a select of memrefs."""
    return site.name == "arith.select" and not is_tensor(site.operands[0].type)


def _is_elementwise_access(kernel: Kernel, operand_index: int, result: ValueInfo) -> bool:
    read_map, write_map = kernel.maps[operand_index], kernel.maps[-1]
    if read_map is None or write_map is None:
        return False
    dimensions = zip(read_map.results, write_map.results, result.shape, strict=True)
    return all(read_index == write_index or size == 1 for read_index, write_index, size in dimensions)
