"""ONNX models. The wheel's importer translates a model to the torch dialect.

This module imports the optional package `onnx`, and is loaded only in the child process.
"""

import math
from pathlib import Path
from typing import Any

import onnx
import onnx.inliner
import onnx.version_converter
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from iree.compiler import ir
from iree.compiler.extras import onnx_importer

from eqsat.frontend.importer import (
    MIN_WEIGHT_ELEMENTS,
    NAME_ATTRIBUTE,
    UnsupportedOpError,
    add_signature_attribute,
    create_elements_attribute,
)
from eqsat.frontend.onnx_broadcast import broadcast_dynamic_sizes
from eqsat.frontend.onnx_graph import DEFAULT_DOMAINS, GraphRewriter, walk_nodes
from eqsat.frontend.onnx_indexing import rewrite_indexing
from eqsat.support.errors import ErrorCode, InputError

_MIN_OPSET = 17
"""The conversions do not know the older forms of many operators."""
_CONVERTED_FUNCTIONS = frozenset(
    {"Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Mish", "PRelu", "Relu", "Selu", "Shrink"}
    | {"LogSoftmax", "Softmax", "Softplus", "Softsign", "ThresholdedRelu"}
    | {"GroupNormalization", "LayerNormalization", "NegativeLogLikelihoodLoss", "SoftmaxCrossEntropyLoss"}
    | {"ReduceL1", "ReduceL2", "ReduceLogSum", "ReduceLogSumExp", "ReduceSumSquare"}
    | {"BlackmanWindow", "HammingWindow", "HannWindow", "CenterCropPad", "DepthToSpace", "SpaceToDepth"}
    | {"Bernoulli", "CastLike", "Clip", "Gemm", "GreaterOrEqual", "LessOrEqual", "Range", "SequenceMap"}
)
"""The operators that ONNX defines as functions, and that the importer converts directly. The others are inlined.

The direct conversion of `DynamicQuantizeLinear` returns a scale of 0 for an input of zeros.
"""


def load_module(data: bytes, name: str) -> Any:
    """Return the model as a module with the function `@main`. External data is relative to the file `name`."""
    model = _parse_model(data, name)
    weights = _detach_weights(model.graph)
    try:
        model = _legalize_model(model)
    except (onnx.shape_inference.InferenceError, onnx.version_converter.ConvertError, RuntimeError) as error:
        raise InputError(f"invalid ONNX model: {error}", name, code=ErrorCode.CANNOT_IMPORT) from None
    model.graph.initializer.extend(weights)
    model.graph.name = "main"
    for node in walk_nodes(model.graph):
        if feature := _find_miscompiled_feature(node):
            reason = f"the importer computes {feature} incorrectly"
            raise UnsupportedOpError(f"onnx.{node.op_type}", ir.Location.name(node.name), reason)
    graph_info = onnx_importer.ModelInfo(model).main_graph
    module = ir.Module.create()
    type_cache = _TypeCache(module.context)
    try:
        onnx_importer.NodeImporter.define_function(graph_info, module.operation, type_cache).import_all()
    except onnx_importer.OnnxImportError as error:
        raise InputError(
            f"cannot import this ONNX model: {str(error)[:400]}", name, code=ErrorCode.CANNOT_IMPORT
        ) from None
    function = module.body.operations[0]
    output_names = [output.name for output in model.graph.output]
    for key, names in (("arg_attrs", graph_info.input_map), ("res_attrs", output_names)):
        for index, value_name in enumerate(names):
            add_signature_attribute(function, key, index, NAME_ATTRIBUTE, ir.StringAttr.get(value_name))
    return module


class _TypeCache(onnx_importer.ContextCache):  # type: ignore[misc]
    def type_proto_to_type(self, type_proto: Any) -> Any:
        """The base class takes a tensor of unknown rank for a scalar."""
        if type_proto and type_proto.tensor_type.elem_type and not type_proto.tensor_type.HasField("shape"):
            return ir.Type.parse(f"!torch.vtensor<*,{self.tensor_element_type(type_proto.tensor_type.elem_type)}>")
        return super().type_proto_to_type(type_proto)

    def tensor_proto_to_attr(self, tensor: Any) -> Any:
        return create_elements_attribute(onnx.numpy_helper.to_array(tensor), self.tensor_proto_to_builtin_type(tensor))


def _parse_model(data: bytes, name: str) -> onnx.ModelProto:
    try:
        model = onnx.load_model_from_string(data)
    except DecodeError:
        raise InputError("this is not an ONNX model, or it is truncated", name, code=ErrorCode.CANNOT_IMPORT) from None
    if not model.graph.output:
        raise InputError("the ONNX model has no graph outputs", name, code=ErrorCode.CANNOT_IMPORT)
    try:
        onnx.load_external_data_for_model(model, str(Path(name).parent))
    except (OSError, ValueError, onnx.checker.ValidationError) as error:
        raise InputError(
            f"cannot read the model's external data: {error}", name, code=ErrorCode.CANNOT_IMPORT
        ) from None
    return model


def _detach_weights(graph: onnx.GraphProto) -> list[onnx.TensorProto]:
    """Turn large initializers into inputs: inference serialises the model, which is slow and limited to 2 GB."""
    input_names = {value.name for value in graph.input}
    weights = []
    for index in reversed(range(len(graph.initializer))):
        if math.prod(graph.initializer[index].dims) >= MIN_WEIGHT_ELEMENTS:
            weight = graph.initializer.pop(index)
            weights.append(weight)
            if weight.name not in input_names:
                graph.input.append(onnx.helper.make_tensor_value_info(weight.name, weight.data_type, weight.dims))
    return weights


def _legalize_model(model: onnx.ModelProto) -> onnx.ModelProto:
    model = onnx.inliner.inline_local_functions(model)
    if any(opset.domain in DEFAULT_DOMAINS and opset.version < _MIN_OPSET for opset in model.opset_import):
        model = onnx.version_converter.convert_version(model, _MIN_OPSET)
    _name_nodes(model)
    _name_input_sizes(model)
    model = _infer_types(model)
    op_types = {node.op_type for node in walk_nodes(model.graph) if node.domain in DEFAULT_DOMAINS}
    if functions := [("", op_type) for op_type in sorted(op_types - _CONVERTED_FUNCTIONS) if _is_function(op_type)]:
        model = _infer_types(onnx.inliner.inline_selected_functions(model, functions, inline_schema_functions=True))
        _name_nodes(model)
    GraphRewriter(model).apply(rewrite_indexing)
    model = _infer_types(model)
    broadcast_dynamic_sizes(model)
    return _infer_types(model)


def _infer_types(model: onnx.ModelProto) -> onnx.ModelProto:
    return onnx.shape_inference.infer_shapes(model, data_prop=True)


def _is_function(op_type: str) -> bool:
    schema: Any = onnx.defs.has(op_type) and onnx.defs.get_schema(op_type)
    return bool(schema and (schema.has_function or schema.has_context_dependent_function))


def _name_nodes(model: onnx.ModelProto) -> None:
    """The name of a node is its location in error messages."""
    for node in walk_nodes(model.graph):
        node.name = node.name or next(iter(node.output), node.op_type)


def _name_input_sizes(model: onnx.ModelProto) -> None:
    """Inference propagates only named sizes. Some exporters write an unnamed one as `?` or as -1."""
    for value in model.graph.input:
        for axis, size in enumerate(value.type.tensor_type.shape.dim):
            if not size.WhichOneof("value") or size.dim_param == "?" or size.dim_value < 0:
                size.dim_param = f"{value.name}[{axis}]"


def _find_miscompiled_feature(node: onnx.NodeProto) -> str | None:
    """The forms for which the conversion succeeds, but fails ONNX's conformance tests."""
    strings = {attribute.name: attribute.s for attribute in node.attribute}
    if node.op_type == "GridSample" and strings.get("mode") == b"nearest":
        return "the mode 'nearest'"
    if node.op_type == "ScatterElements" and strings.get("reduction") == b"mean":
        return "the reduction 'mean'"
    if node.op_type == "LSTM" and any(node.input[7:]):
        return "peephole weights"
    return None
