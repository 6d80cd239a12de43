"""The decompositions that AOTAutograd applies while it traces.

They are those of Core ATen, and more for ops that the importer rejects or converts incorrectly.
A decomposition returns `NotImplemented` to keep its op.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import Any

import torch
import torch._decomp
from torch import Tensor
from torch._prims_common import canonicalize_dim, get_computation_dtype

aten = torch.ops.aten

_EXTRA_OPS = (
    aten._adaptive_avg_pool2d,
    aten._log_softmax,
    aten._native_batch_norm_legit,
    aten._native_batch_norm_legit_functional,
    aten._native_batch_norm_legit_no_training,
    aten._softmax,
    aten.addmm,
    aten.bucketize,
    aten.grid_sampler_2d,
    aten.native_batch_norm,
    aten.native_batch_norm_backward,
    aten.native_group_norm,
    aten.native_layer_norm,
)
_KEPT_OPS = (aten._scaled_dot_product_flash_attention_for_cpu.default, aten.squeeze.dim)
_DECOMPOSITIONS: dict[Any, Callable[..., Any]] = {}


@cache
def get_decompositions() -> dict[Any, Callable[..., Any]]:
    table = {**torch._decomp.core_aten_decompositions(), **torch._decomp.get_decompositions(_EXTRA_OPS)}
    return {op: function for op, function in table.items() if op not in _KEPT_OPS} | _DECOMPOSITIONS


def _register[Function: Callable[..., Any]](*ops: Any) -> Callable[[Function], Function]:
    def add_decomposition(function: Function) -> Function:
        _DECOMPOSITIONS.update(dict.fromkeys(ops, function))
        return function

    return add_decomposition


# Forms that the importer does not know.


@_register(aten.squeeze.dims)
def _squeeze(tensor: Tensor, dims: Sequence[int]) -> Tensor:
    for dim in sorted((canonicalize_dim(tensor.ndim, dim) for dim in dims), reverse=True):
        if tensor.ndim and tensor.shape[dim] == 1:
            tensor = tensor.squeeze(dim)
    return tensor


def _call_with_tensor_operand(op: Any, tensor: Tensor, scalar: float) -> Any:
    return op(tensor, torch.scalar_tensor(scalar, dtype=torch.result_type(tensor, scalar)))


for _op in (aten.bitwise_or, aten.bitwise_xor, aten.fmod):
    _register(_op.Scalar)(partial(_call_with_tensor_operand, _op.Tensor))


@_register(aten.constant_pad_nd.default)
def _crop_and_pad(tensor: Tensor, pad: Sequence[int], value: float = 0) -> Any:
    if all(amount >= 0 for amount in pad):
        return NotImplemented
    tensor = aten.constant_pad_nd(tensor, [amount if amount > 0 else 0 for amount in pad], value)
    for index, amount in enumerate(pad):
        if amount < 0:
            dim = -1 - index // 2
            tensor = tensor.narrow(dim, 0 if index % 2 else -amount, tensor.shape[dim] + amount)
    return tensor


@_register(aten.unfold.default, aten.unfold_copy.default)
def _unfold(tensor: Tensor, dim: int, size: int, step: int) -> Any:
    dim = canonicalize_dim(tensor.ndim, dim)
    starts = torch.arange((tensor.shape[dim] - size) // step + 1) * step
    return aten.index(tensor, [None] * dim + [starts[:, None] + torch.arange(size)]).movedim(dim + 1, -1)


@_register(aten.sort.stable)
def _sort_stably(tensor: Tensor, *, stable: bool | None, dim: int = -1, descending: bool = False) -> Any:
    """eqsat's sort is always stable."""
    return aten.sort.default(tensor, dim, descending)


@_register(aten.sort.default)
def _sort(tensor: Tensor, dim: int = -1, descending: bool = False) -> Any:
    """The importer compares all integers as signed."""
    if tensor.dtype not in (torch.uint8, torch.bool):
        return NotImplemented
    values, indices = aten.sort.default(tensor.to(torch.int16), dim, descending)
    return values.to(tensor.dtype), indices


@_register(aten.topk.default)
def _topk(tensor: Tensor, k: int, dim: int = -1, largest: bool = True, sorted: bool = True) -> tuple[Tensor, ...]:
    return tuple(result.narrow(dim, 0, k) for result in aten.sort.default(tensor, dim, largest))


@_register(aten.empty_permuted.default, aten.empty_strided.default)
def _empty(size: Sequence[int], layout_or_strides: Sequence[int], **options: Any) -> Tensor:
    return torch.empty(size, dtype=options.get("dtype"))


@_register(aten.index_put.default, aten._unsafe_index_put.default)
def _index_put(tensor: Tensor, indices: Sequence[Tensor | None], values: Tensor, accumulate: bool = False) -> Any:
    """The importer needs the indexed dimensions to be adjacent. If they are not, they come first in `values`."""
    dims = [dim for dim, index in enumerate(indices) if index is not None]
    if dims[-1] - dims[0] < len(dims):
        return NotImplemented
    leading_dims = list(range(len(dims)))
    updated = aten.index_put(tensor.movedim(dims, leading_dims), [indices[dim] for dim in dims], values, accumulate)
    return updated.movedim(leading_dims, dims)


@_register(aten.arange.start_step)
def _arange(start: float, end: float, step: float = 1, *, dtype: torch.dtype | None = None, **options: Any) -> Any:
    """The importer computes in the result type, which it cannot do for a narrow one."""
    if dtype in (None, torch.int64, torch.float32, torch.float64):
        return NotImplemented
    return torch.arange(start, end, step, dtype=torch.float64 if dtype.is_floating_point else torch.int64).to(dtype)


@_register(aten.abs.default)
def _absolute_value(tensor: Tensor) -> Any:
    return torch.hypot(*torch.view_as_real(tensor).unbind(-1)) if tensor.is_complex() else NotImplemented


@_register(aten.erfc.default)
def _erfc(tensor: Tensor) -> Tensor:
    return (1 - tensor.double().erf()).to(torch.result_type(tensor, 1.0))


@_register(aten.hypot.default)
def _hypot(left: Tensor, right: Tensor) -> Tensor:
    """The square of a narrower float cannot overflow in f64."""
    return (left.double().square() + right.double().square()).sqrt().to(torch.result_type(left, right))


@_register(aten.pow.Tensor_Scalar)
def _power(base: Tensor, exponent: float) -> Any:
    """Squares and cubes are products, as in eager mode. So are powers of integers, which the importer rejects."""
    is_product = exponent in (2, 3) or not (base.is_floating_point() or base.is_complex())
    if not is_product or not isinstance(exponent, int | float) or torch.result_type(base, exponent) != base.dtype:
        return NotImplemented
    return reduce(torch.mul, [base] * int(exponent)).clone() if exponent else torch.ones_like(base)


@_register(aten.kthvalue.default)
def _kthvalue(tensor: Tensor, k: int, dim: int = -1, keepdim: bool = False) -> tuple[Tensor, ...]:
    selected = (result.narrow(dim, k - 1, 1) for result in aten.sort.default(tensor, dim))
    return tuple(result if keepdim else result.squeeze(dim) for result in selected)


@_register(aten._fft_r2c.default)
def _fft_of_real_input(tensor: Tensor, dims: Sequence[int], normalization: int, onesided: bool) -> Any:
    """A product with the DFT matrix."""
    if len(dims) != 1 or not onesided:
        return NotImplemented
    length = tensor.shape[dims[0]]
    exponents = torch.arange(length)[:, None] * torch.arange(length // 2 + 1) % length
    angles = exponents.to(tensor.dtype) * (-2 * math.pi / length)
    rows = tensor.movedim(dims[0], -1) / length ** (normalization / 2)
    return torch.view_as_complex(torch.stack([rows @ angles.cos(), rows @ angles.sin()], -1)).movedim(-1, dims[0])


@_register(aten.var.correction)
def _variance(
    tensor: Tensor, dim: Sequence[int] | None = None, *, correction: float | None = None, keepdim: bool = False
) -> Tensor:
    return _variance_and_mean(tensor, dim, correction=correction, keepdim=keepdim)[0]


@_register(aten.var_mean.correction)
def _variance_and_mean(
    tensor: Tensor, dim: Sequence[int] | None = None, *, correction: float | None = None, keepdim: bool = False
) -> tuple[Tensor, Tensor]:
    """Two passes are accurate without the f64 arithmetic that the importer would use."""
    dims = list(dim or range(tensor.ndim))
    values = tensor.to(get_computation_dtype(tensor.dtype))
    count = math.prod(tensor.shape[index] for index in dims) - (1 if correction is None else correction)
    mean = values.mean(dims, keepdim=True)
    deviations = values - mean
    variance = (deviations * deviations).sum(dims, keepdim=keepdim) / (count if count > 0 else 0)
    return variance.to(tensor.dtype), (mean if keepdim else _squeeze(mean, dims)).to(tensor.dtype)


# The gradients of average pooling. A window is a product of intervals, so each dimension is handled separately.


def _sum_over_windows(gradient: Tensor, dim: int, size: int, windows: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """For each of the `size` input indices along the negative `dim`, sum `gradient` over the windows that contain it.

    Row `i` of `windows` lists the candidates for index `i`, and `starts` and `ends` are their bounds.
    """
    indices, window_count = torch.arange(size)[:, None], gradient.shape[dim]
    is_contained = (windows >= 0) & (windows < window_count) & (starts <= indices) & (indices < ends)
    terms = aten.index(gradient, [None] * (gradient.ndim + dim) + [windows.clamp(0, window_count - 1)])
    return torch.where(is_contained[(..., *[None] * (-1 - dim))], terms, 0).sum(dim)


def _average_pool_backward(
    rank: int,
    gradient: Tensor,
    tensor: Tensor,
    kernel_size: Sequence[int],
    stride: Sequence[int],
    padding: Sequence[int],
    ceil_mode: bool,
    count_include_pad: bool,
    divisor_override: int | None,
) -> Tensor:
    result = gradient.to(get_computation_dtype(gradient.dtype)) / (divisor_override or 1)
    for dim in range(-rank, 0):
        width, step, pad = (entries[dim % len(entries)] for entries in (kernel_size, stride or kernel_size, padding))
        size = tensor.shape[dim]
        if not divisor_override:
            starts, margin = torch.arange(gradient.shape[dim]) * step - pad, pad if count_include_pad else 0
            counts = (starts + width).clamp(max=size + margin) - starts.clamp(min=-margin)
            result = result / counts[(..., *[None] * (-1 - dim))]
        windows = ((torch.arange(size) + pad) // step)[:, None] - torch.arange(math.ceil(width / step))
        result = _sum_over_windows(result, dim, size, windows, windows * step - pad, windows * step - pad + width)
    return result.to(gradient.dtype)


def _adaptive_average_pool_backward(rank: int, gradient: Tensor, tensor: Tensor) -> Tensor:
    result = gradient.to(get_computation_dtype(gradient.dtype))
    for dim in range(-rank, 0):
        size, window_count = tensor.shape[dim], gradient.shape[dim]
        starts, ends = _get_adaptive_bounds(torch.arange(window_count), size, window_count)
        result = result / (ends - starts)[(..., *[None] * (-1 - dim))]
        windows = (torch.arange(size) * window_count // size)[:, None] + torch.arange(window_count // size + 2)
        result = _sum_over_windows(result, dim, size, windows, *_get_adaptive_bounds(windows, size, window_count))
    return result.to(gradient.dtype)


def _get_adaptive_bounds(windows: Tensor, size: int, window_count: int) -> tuple[Tensor, Tensor]:
    return windows * size // window_count, ((windows + 1) * size + window_count - 1) // window_count


_register(aten.avg_pool2d_backward.default)(partial(_average_pool_backward, 2))
_register(aten.avg_pool3d_backward.default)(partial(_average_pool_backward, 3))
_register(aten._adaptive_avg_pool2d_backward.default)(partial(_adaptive_average_pool_backward, 2))
_register(aten._adaptive_avg_pool3d_backward.default)(partial(_adaptive_average_pool_backward, 3))


# NaNs. The importer's conversions of these ops drop them.


@_register(aten.maximum.default)
def _maximum(left: Tensor, right: Tensor) -> Any:
    return torch.where((left > right) | left.isnan(), left, right) if _has_floats(left, right) else NotImplemented


@_register(aten.minimum.default)
def _minimum(left: Tensor, right: Tensor) -> Any:
    return torch.where((left < right) | left.isnan(), left, right) if _has_floats(left, right) else NotImplemented


@_register(aten.clamp.default, aten.clamp.Tensor)
def _clamp(tensor: Tensor, min: Tensor | float | None = None, max: Tensor | float | None = None) -> Tensor:
    if min is not None:
        tensor = torch.maximum(tensor, min) if isinstance(min, Tensor) else torch.where(tensor < min, min, tensor)
    if max is not None:
        tensor = torch.minimum(tensor, max) if isinstance(max, Tensor) else torch.where(tensor > max, max, tensor)
    return tensor


@_register(aten.eq.Tensor)
def _equal(left: Tensor, right: Tensor) -> Any:
    """The importer folds `x == x` to true."""
    return torch.logical_not(left != right) if _has_floats(left, right) else NotImplemented


def _find_extremum(reduction: Any, tensor: Tensor, dim: int, keepdim: bool = False) -> Any:
    """Return the extremum and its first index. A NaN is the extremum."""
    if not tensor.ndim:
        return tensor.clone(), torch.zeros((), dtype=torch.int64)
    dim = canonicalize_dim(tensor.ndim, dim)
    values = reduction(tensor, dim, keepdim=True)
    candidates = torch.arange(tensor.shape[dim]).reshape([-1] + [1] * (tensor.ndim - 1 - dim))
    indices = torch.where((tensor == values) | tensor.isnan(), candidates, tensor.shape[dim]).amin(dim, keepdim)
    return values if keepdim else values.squeeze(dim), indices


def _find_extremum_index(reduction: Any, tensor: Tensor, dim: int | None = None, keepdim: bool = False) -> Any:
    if dim is None:
        return _find_extremum(reduction, tensor.flatten(), 0)[1].reshape([1] * tensor.ndim if keepdim else [])
    return _find_extremum(reduction, tensor, dim, keepdim)[1]


_register(aten.max.dim)(partial(_find_extremum, torch.amax))
_register(aten.min.dim)(partial(_find_extremum, torch.amin))
_register(aten.argmax.default)(partial(_find_extremum_index, torch.amax))
_register(aten.argmin.default)(partial(_find_extremum_index, torch.amin))


def _has_floats(*operands: Any) -> bool:
    return any(isinstance(operand, Tensor) and operand.is_floating_point() for operand in operands)


# Random ops run before the native code, so they may depend on sizes but not on values.


@_register(aten.native_dropout.default)
def _dropout(tensor: Tensor, p: float, train: bool | None) -> tuple[Tensor, Tensor]:
    if train is False:
        return tensor.clone(), torch.ones_like(tensor, dtype=torch.bool)
    mask = aten.bernoulli.p(torch.empty(tensor.shape, dtype=tensor.dtype), 1 - p) != 0
    return tensor * mask * (1 / (1 - p) if p < 1 else 0), mask


def _sample_like(op: Any, tensor: Tensor, *arguments: Any, **options: Any) -> Any:
    return op(*arguments, tensor.shape, dtype=options.get("dtype") or tensor.dtype)


_register(aten.rand_like.default)(partial(_sample_like, torch.rand))
_register(aten.randn_like.default)(partial(_sample_like, torch.randn))
_register(aten.randint_like.default, aten.randint_like.low_dtype)(partial(_sample_like, torch.randint))
