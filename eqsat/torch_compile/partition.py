"""Splitting an ATen graph into the native part and a host graph that calls it.

The host graph does what native code cannot: it samples from PyTorch's generator, and it creates the views that give
results the strides and the aliasing that they have in eager mode.
"""

import operator
from collections import Counter
from typing import Any

import torch
from torch import fx
from torch.fx.experimental.symbolic_shapes import optimization_hint

from eqsat.support.errors import ErrorCode, InputError
from eqsat.torch_compile.native_function import compile_native_function

aten = torch.ops.aten


def partition_graph(graph_module: fx.GraphModule) -> fx.GraphModule:
    """Return a module that computes what `graph_module` does, by one call of native code."""
    _check_devices(graph_module.graph)
    return _Partitioner(graph_module).create_host_module()


def _check_devices(graph: fx.Graph) -> None:
    """Dynamo guards on the devices of the inputs, so one check at compile time covers all calls."""
    for node in graph.nodes:
        value = node.meta.get("val")
        if isinstance(value, torch.Tensor) and value.device.type != "cpu":
            subject = "an input or parameter" if node.op == "placeholder" else f"the result of '{node.target}'"
            raise InputError(
                f"the eqsat backend supports only CPU tensors, but {subject} with shape {tuple(value.shape)} is on "
                f"device '{value.device}'; move it with .cpu(), or use another backend",
                code=ErrorCode.CANNOT_IMPORT,
            )


class _Partitioner:
    def __init__(self, graph_module: fx.GraphModule) -> None:
        self._module = graph_module
        self._host, self._native = fx.Graph(), fx.Graph()
        self._host_nodes: dict[fx.Node, fx.Node] = {}
        self._native_nodes: dict[fx.Node, fx.Node] = {}
        self._call_arguments: list[fx.Node] = []
        self._size_sources: dict[Any, tuple[fx.Node, int]] = {}
        """For each size symbol, an input tensor and its dimension of that size."""

    def create_host_module(self) -> fx.GraphModule:
        graph = self._module.graph
        for node in graph.find_nodes(op="placeholder"):
            self._host_nodes[node] = self._host.node_copy(node)
            for dimension, size in enumerate(getattr(node.meta.get("val"), "shape", ())):
                if isinstance(size, torch.SymInt):
                    self._size_sources.setdefault(size.node.expr, (node, dimension))
        for node in graph.nodes:
            if _is_random(node):
                self._copy_random_op(node, node)
        outputs = graph.output_node().all_input_nodes
        views = _find_aliasing_views(outputs)
        required = [*outputs, *(operand for view in views for operand in view.all_input_nodes)]
        self._call_native([node for node in dict.fromkeys(required) if node not in views.keys() | self._host_nodes])
        for node in graph.nodes:
            if node in views:
                self._host_nodes[node] = self._host.node_copy(node, self._host_nodes.__getitem__)
        self._host.node_copy(graph.output_node(), self._host_nodes.__getitem__)
        return fx.GraphModule(self._module, self._host)

    def _copy_random_op(self, node: fx.Node, random_op: fx.Node) -> fx.Node:
        """Copy `node`, which is `random_op` or one of its transitive operands, to the host graph."""
        if node in self._host_nodes:
            return self._host_nodes[node]
        value = node.meta.get("val")
        if isinstance(value, torch.SymInt) and value.node.expr in self._size_sources:
            tensor, dimension = self._size_sources[value.node.expr]
            return self._host.call_function(aten.sym_size.int, (self._host_nodes[tensor], dimension))
        if node is not random_op and isinstance(value, torch.Tensor) and node.target != aten.empty.memory_format:
            raise InputError(
                f"cannot import '{random_op.target}': its operand '{node}' is a computed tensor",
                code=ErrorCode.CANNOT_IMPORT,
            )
        self._host_nodes[node] = self._host.node_copy(node, lambda operand: self._copy_random_op(operand, random_op))
        return self._host_nodes[node]

    def _call_native(self, results: list[fx.Node]) -> None:
        if not results:
            return
        for node in self._module.graph.nodes:
            if node not in self._host_nodes and node.op != "output":
                self._native_nodes[node] = self._native.node_copy(node, self._get_native_node)
        orders = [_get_memory_order(node) for node in results]
        self._native.output(
            [_permute(self._native_nodes[node], order) for node, order in zip(results, orders, strict=True)]
        )
        self._native.eliminate_dead_code()
        function = compile_native_function(fx.GraphModule(self._module, self._native))
        call = self._host.call_function(function, tuple(self._call_arguments))
        for index, (node, order) in enumerate(zip(results, orders, strict=True)):
            self._host_nodes[node] = _permute(self._host.call_function(operator.getitem, (call, index)), _invert(order))

    def _get_native_node(self, node: fx.Node) -> fx.Node:
        """A value of the host graph becomes an argument at its first use."""
        if node in self._native_nodes:
            return self._native_nodes[node]
        value = node.meta["val"]
        if isinstance(value, torch.SymInt) and value.node.expr in self._size_sources:
            # Unlike a scalar argument, this tells the optimiser which sizes are equal.
            tensor, dimension = self._size_sources[value.node.expr]
            native_node = self._native.call_function(aten.sym_size.int, (self._get_native_node(tensor), dimension))
            native_node.meta["val"] = value
        else:
            # An argument is passed in the order of its memory, which needs no copy.
            order = _get_memory_order(node)
            self._call_arguments.append(_permute(self._host_nodes[node], order))
            argument = self._native.placeholder(node.name)
            argument.meta["val"] = value.permute(order) if order else value
            native_node = _permute(argument, _invert(order))
        self._native_nodes[node] = native_node
        return native_node


def _is_random(node: fx.Node) -> bool:
    """Attention has the tag for its dropout, which is zero in the fused form."""
    tags = getattr(node.target, "tags", ())
    return torch.Tag.nondeterministic_seeded in tags and "scaled_dot_product" not in str(node.target)


def _find_aliasing_views(outputs: list[fx.Node]) -> dict[fx.Node, None]:
    """Return the view ops between an output and its base, if that base is an input or the base of another output."""
    chains = []
    for output in outputs:
        chain = [output]
        while _is_view(chain[-1]):
            chain.append(chain[-1].all_input_nodes[0])
        chains.append(chain)
    counts = Counter(chain[-1] for chain in chains)
    shared = (chain for chain in chains if chain[-1].op == "placeholder" or counts[chain[-1]] > 1)
    return dict.fromkeys(view for chain in shared for view in chain[:-1])


def _is_view(node: fx.Node) -> bool:
    return (
        _is_view(node.all_input_nodes[0]) if node.target is operator.getitem else getattr(node.target, "is_view", False)
    )


def _get_memory_order(node: fx.Node) -> list[int]:
    """Return the dimensions of `node` by decreasing stride, or `[]` if no permutation would make it contiguous."""
    value = node.meta.get("val")
    if not isinstance(value, torch.Tensor):
        return []
    sizes, strides = ([optimization_hint(entry) for entry in entries] for entries in (value.shape, value.stride()))
    dimensions = [dimension for dimension, size in enumerate(sizes) if size != 1]
    by_stride = sorted(dimensions, key=lambda dimension: -strides[dimension])
    if by_stride == dimensions or 0 in strides:
        return []
    return [by_stride.pop(0) if size != 1 else dimension for dimension, size in enumerate(sizes)]


def _invert(order: list[int]) -> list[int]:
    return [order.index(dimension) for dimension in range(len(order))]


def _permute(node: fx.Node, order: list[int]) -> fx.Node:
    if not order:
        return node
    permuted = node.graph.call_function(aten.permute.default, (node, order))
    if "val" in node.meta:
        permuted.meta["val"] = node.meta["val"].permute(order)
    return permuted
