"""Rewrites of an ATen graph into forms that the importer converts correctly."""

from typing import Any

import torch
from torch import fx

aten = torch.ops.aten

_COMPUTE_DTYPES = {torch.float16: torch.float32, torch.bfloat16: torch.float32, torch.uint8: torch.int16}
"""PyTorch computes narrow floats in f32. The importer treats uint8 as signed in some ops."""
_REDUCTIONS = (aten.amax, aten.amin, aten.cumprod, aten.cumsum, aten.max, aten.mean, aten.min, aten.prod, aten.sum)
_DATA_MOVEMENT_OPS = (aten.clone, aten.where)


def legalize_graph(graph: fx.Graph) -> None:
    for node in list(graph.nodes):
        if not isinstance(node.target, torch._ops.OpOverload):
            continue
        packet = node.target.overloadpacket
        with graph.inserting_before(node):
            if packet == aten._scaled_dot_product_flash_attention_for_cpu:
                _replace_fused_attention(node)
            elif packet == aten._assert_tensor_metadata:
                graph.erase_node(node)
            elif packet in _REDUCTIONS or (
                torch.Tag.pointwise in node.target.tags and packet not in _DATA_MOVEMENT_OPS
            ):
                _widen_operands(node)
    for node in list(graph.nodes):
        if isinstance(node.target, torch._ops.OpOverload) and torch.Tag.pointwise in node.target.tags:
            with graph.inserting_before(node):
                _materialize_f64_scalars(node, node.target._schema)
    graph.eliminate_dead_code()


def _create_call(origin: fx.Node, target: Any, *args: Any, **kwargs: Any) -> fx.Node:
    """Insert a call with the source location of `origin`, and infer its type."""
    node = origin.graph.call_function(target, args, kwargs)
    fake_args, fake_kwargs = fx.map_arg((args, kwargs), lambda operand: operand.meta["val"])
    with origin.meta["val"].fake_mode:
        node.meta = {"val": target(*fake_args, **fake_kwargs), "stack_trace": origin.meta.get("stack_trace")}
    return node


def _get_dtype(node: fx.Node) -> Any:
    return getattr(node.meta.get("val"), "dtype", None)


def _widen_operands(node: fx.Node) -> None:
    def widen(operand: fx.Node) -> fx.Node:
        dtype = _COMPUTE_DTYPES.get(_get_dtype(operand))
        return _create_call(node, aten._to_copy.default, operand, dtype=dtype) if dtype else operand

    if _get_dtype(node) is None or not any(_get_dtype(operand) in _COMPUTE_DTYPES for operand in node.all_input_nodes):
        return
    kwargs: dict[str, Any] = dict(node.kwargs)
    if kwargs.get("dtype") in _COMPUTE_DTYPES:
        kwargs["dtype"] = _COMPUTE_DTYPES[kwargs["dtype"]]
    result = _create_call(node, node.target, *fx.map_arg(node.args, widen), **fx.map_arg(kwargs, widen))
    if _get_dtype(result) != _get_dtype(node):
        result = _create_call(node, aten._to_copy.default, result, dtype=_get_dtype(node))
    node.replace_all_uses_with(result)


def _materialize_f64_scalars(node: fx.Node, schema: Any) -> None:
    """The importer rounds a Python float to f32 where the schema has a tensor."""
    if any(_get_dtype(operand) == torch.float64 for operand in node.all_input_nodes) and _get_dtype(node):
        for index, (argument, parameter) in enumerate(zip(node.args, schema.arguments, strict=False)):
            if isinstance(argument, float) and isinstance(parameter.type, torch.TensorType):
                node.update_arg(index, _create_call(node, aten.full.default, [], argument, dtype=torch.float64))


def _replace_fused_attention(node: Any) -> None:
    """The CPU kernel also returns the log-sum-exp, which only its backward op reads."""
    (output,) = node.users
    arguments = node.normalized_arguments(node.graph.owning_module, normalize_to_only_use_kwargs=True).kwargs
    query, key, mask = arguments["query"], arguments["key"], arguments["attn_mask"]
    while mask is not None and mask.meta["val"].ndim < 4:
        mask = _create_call(output, aten.unsqueeze.default, mask, 0)
    has_groups = bool(query.meta["val"].shape[1] != key.meta["val"].shape[1])
    attention = node.graph.call_function(
        aten.scaled_dot_product_attention.default, kwargs=arguments | {"attn_mask": mask, "enable_gqa": has_groups}
    )
    attention.meta = output.meta
    output.replace_all_uses_with(attention)
    node.graph.erase_node(output)
    node.graph.erase_node(node)
