"""Rewriting an ONNX graph node by node, with constant folding. Loaded only in the child process."""

import itertools
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx.reference import ReferenceEvaluator

from eqsat.frontend.importer import MIN_WEIGHT_ELEMENTS

DEFAULT_DOMAINS = ("", "ai.onnx")

type Operand = str | int | list[int]
"""The name of a value, or a constant of type int64."""
type NodeRewrite = Callable[[GraphRewriter, onnx.NodeProto], str | None]
"""Returns the value that replaces the node's only output, or `None` to keep the node."""

_FOLDED_OPS = frozenset(
    {"Cast", "Concat", "ConstantOfShape", "Gather", "Identity", "Range", "Reshape", "Slice", "Squeeze", "Transpose"}
    | {"Abs", "Add", "Div", "Equal", "Less", "Max", "Min", "Mod", "Mul", "Neg", "Sign", "Sub", "Unsqueeze", "Where"}
)
"""The ops with which graphs compute axes, pads and shapes."""


class GraphRewriter:
    """Applies a `NodeRewrite` to a model whose types are inferred. Subgraphs are visited before their node."""

    def __init__(self, model: onnx.ModelProto) -> None:
        self._model = model
        self._opset = max((entry.version for entry in model.opset_import if entry.domain in DEFAULT_DOMAINS), default=1)
        self._types: dict[str, onnx.TypeProto] = {}
        self._constants: dict[str, NDArray[Any]] = {}
        self._nodes: list[onnx.NodeProto] = []
        self._node_name = ""
        used_names = {name for node in walk_nodes(model.graph) for name in (*node.input, *node.output)}
        self._new_names = (name for index in itertools.count() if (name := f"eqsat.{index}") not in used_names)

    def apply(self, rewrite: NodeRewrite) -> None:
        self._rewrite_graph(self._model.graph, rewrite)

    def get_constant(self, name: str) -> NDArray[Any] | None:
        """Return the value of `name` if it is a small constant of integers or booleans."""
        return self._constants.get(name)

    def get_shape(self, name: str) -> list[int | str] | None:
        """Return the static sizes and dimension names of `name`, or `None` if its rank is unknown."""
        if name in self._constants:
            return list(self._constants[name].shape)
        if name not in self._types or not self._types[name].tensor_type.HasField("shape"):
            return None
        return [
            size.dim_value if size.HasField("dim_value") else size.dim_param or f"{name}[{axis}]"
            for axis, size in enumerate(self._types[name].tensor_type.shape.dim)
        ]

    def create(self, op_type: str, *operands: Operand, **attributes: Any) -> str:
        """Insert a node before the current one, with the same node name, and return its output."""
        inputs = [entry if isinstance(entry, str) else self._create_constant(np.int64(entry)) for entry in operands]
        node = onnx.helper.make_node(op_type, inputs, [next(self._new_names)], self._node_name, **attributes)
        self._append_node(node)
        return str(node.output[0])

    def create_size(self, name: str, axis: int) -> str:
        """Return the size of dimension `axis` of `name` as a scalar."""
        shape = self.get_shape(name)
        if shape and isinstance(size := shape[axis], int):
            return self.create("Identity", size)
        return self.create("Gather", self.create("Shape", name), axis)

    def create_update(self, name: str, axis: int, is_skipped: str, create_value: Callable[[], str]) -> str:
        """Insert an `If` that yields `name` if `is_skipped`, and else `create_value()`, which may resize `axis`."""
        result_type = onnx.TypeProto()
        result_type.CopyFrom(self._types[name])
        result_type.tensor_type.shape.dim[axis].Clear()
        outer_nodes, branches = self._nodes, {}
        creators: dict[str, Callable[[], str]] = {
            "then_branch": lambda: self.create("Identity", name),
            "else_branch": create_value,
        }
        for key, create_result in creators.items():
            self._nodes = []
            output = onnx.helper.make_value_info(create_result(), result_type)
            branches[key] = onnx.helper.make_graph(self._nodes, key, [], [output])
        self._nodes = outer_nodes
        result = self.create("If", is_skipped, **branches)
        self._types[result] = result_type
        return result

    def _create_constant(self, value: Any) -> str:
        return self.create("Constant", value=onnx.numpy_helper.from_array(np.asarray(value)))

    def _rewrite_graph(self, graph: onnx.GraphProto, rewrite: NodeRewrite) -> None:
        # Sibling subgraphs may use the same names.
        outer_scope = self._nodes, self._types, self._constants
        self._nodes, self._types, self._constants = [], dict(self._types), dict(self._constants)
        self._types |= {value.name: value.type for value in (*graph.value_info, *graph.output, *graph.input)}
        for tensor in graph.initializer:
            self._record_tensor(tensor.name, tensor)
        for node in graph.node:
            for subgraph in _get_subgraphs(node):
                self._rewrite_graph(subgraph, rewrite)
            self._node_name = node.name
            if node.domain in DEFAULT_DOMAINS and (replacement := rewrite(self, node)):
                self._append_node(onnx.helper.make_node("Identity", [replacement], node.output, node.name))
            else:
                self._append_node(node)
        graph.ClearField("node")
        graph.node.extend(self._nodes)
        self._nodes, self._types, self._constants = outer_scope

    def _record_tensor(self, name: str, tensor: onnx.TensorProto) -> None:
        self._types[name] = onnx.helper.make_tensor_type_proto(tensor.data_type, tensor.dims)
        is_index_type = tensor.data_type in (tensor.INT32, tensor.INT64, tensor.BOOL)
        if is_index_type and math.prod(tensor.dims) < MIN_WEIGHT_ELEMENTS:
            self._constants[name] = onnx.numpy_helper.to_array(tensor)

    def _append_node(self, node: onnx.NodeProto) -> None:
        value = self._fold_node(node) if node.domain in DEFAULT_DOMAINS else None
        if value is not None and value.size < MIN_WEIGHT_ELEMENTS:
            node = onnx.helper.make_node(
                "Constant", [], node.output, node.name, value=onnx.numpy_helper.from_array(value)
            )
        if node.op_type == "Constant" and (tensor := get_attributes(node).get("value")):
            self._record_tensor(node.output[0], tensor)
        self._nodes.append(node)

    def _fold_node(self, node: onnx.NodeProto) -> NDArray[Any] | None:
        attributes = get_attributes(node)
        if node.op_type == "Constant":
            integers = attributes.get("value_int", attributes.get("value_ints"))
            return None if integers is None else np.array(integers, np.int64)
        if node.op_type in ("Shape", "Size") and (shape := self.get_shape(node.input[0])) is not None:
            sizes = shape[attributes.get("start") : attributes.get("end")]
            if all(isinstance(size, int) for size in sizes):
                static_sizes = np.array(sizes, np.int64)
                return static_sizes if node.op_type == "Shape" else np.asarray(static_sizes.prod())
        if node.op_type not in _FOLDED_OPS or not all(name in self._constants for name in node.input):
            return None
        try:
            evaluator: Any = ReferenceEvaluator(node, opsets={"": self._opset})
            value = np.asarray(evaluator.run(None, {name: self._constants[name] for name in node.input})[0])
        except ArithmeticError, IndexError, RuntimeError, TypeError, ValueError:
            # The node is invalid. It may be in a branch that never runs, so the importer decides.
            return None
        return value if value.dtype.kind in "bi" else None


def get_attributes(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: onnx.helper.get_attribute_value(attribute) for attribute in node.attribute}


def get_inputs(node: onnx.NodeProto, count: int) -> list[str]:
    """Return `count` input names. An omitted input has the empty name."""
    return [*node.input, *[""] * count][:count]


def walk_nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for subgraph in _get_subgraphs(node):
            yield from walk_nodes(subgraph)


def _get_subgraphs(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]
