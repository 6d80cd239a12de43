"""From the bindings' objects to `eqsat.ir`."""

from typing import Any

from iree.compiler import ir
from iree.compiler._mlir_libs import _mlir
from iree.compiler._mlir_libs._mlirDialectsLinalg import get_indexing_maps

from eqsat import limits
from eqsat.ir import affine, attributes, types
from eqsat.ir.affine import AffineMap, Expr
from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.operation import Block, Op, Value
from eqsat.ir.types import StridedLayout, Type
from eqsat.mlir.metadata import NAMED_OP, split_metadata
from eqsat.mlir.source_map import UNNAMED_FILE, SourceMap
from eqsat.mlir.versions import ELEMENTWISE, NAMED_OPS_BY_KIND, parse_kind
from eqsat.support.errors import ErrorCode, InputError

# These dialects show every property as an attribute, so their ops can be rebuilt from their attributes.
_REBUILDABLE_DIALECTS = frozenset({"arith", "builtin", "cf", "func", "linalg", "math", "scf", "tensor"})
_MAX_INLINE_ELEMENTS = 256
_AFFINE_OPERATORS = {
    ir.AffineMulExpr: "*",
    ir.AffineModExpr: "mod",
    ir.AffineFloorDivExpr: "floordiv",
    ir.AffineCeilDivExpr: "ceildiv",
}
_DENSE_ARRAYS = (ir.DenseI64ArrayAttr, ir.DenseI32ArrayAttr, ir.DenseBoolArrayAttr)
_ELEMENTWISE_ONLY = (NAMED_OP, "kind", "indexing_maps", "linalg.memoized_indexing_maps")


def _allow_complex_constants() -> None:
    """The bindings raise on touching dense elements that are neither integers nor floats. Give those the base class."""

    def downcast(attribute: Any) -> Any:
        element = ir.ShapedType(attribute.type).element_type
        if isinstance(element, ir.IntegerType | ir.IndexType):
            return ir.DenseIntElementsAttr(attribute)
        return (ir.DenseFPElementsAttr if isinstance(element, ir.FloatType) else ir.DenseElementsAttr)(attribute)

    with ir.Context(load_on_create_dialects=[]):
        _mlir.register_type_caster(ir.Attribute.parse("dense<0> : tensor<i1>").typeid, replace=True)(downcast)


_allow_complex_constants()


class Reader:
    """Converts each type and attribute once, and remembers the bindings' object behind each text."""

    def __init__(self, source_map: SourceMap) -> None:
        self._name, self._source_map = source_map.name, source_map
        self.type_handles: dict[Type, Any] = {}
        self.attribute_handles: dict[str, Any] = {}
        self._types: dict[Any, Type] = {}
        self._attributes: dict[Any, Attribute] = {}
        self._values: dict[Any, Value] = {}
        self._depth = self._op_count = 0

    def read_program(self, module: Any) -> Op:
        program = self._read_op(module.operation, {})
        self._values = {}
        return program

    def _read_op(self, op: Any, blocks: dict[Any, Block]) -> Op:
        name = op.name
        op_attributes = {key: self.read_attribute(attribute) for key, attribute in op.attributes.items()}
        converted = Op(
            name,
            [self._read_value(operand) for operand in op.operands],
            [],
            op_attributes,
            location=self._read_location(op.location),
        )
        for handle in op.results:
            result = self._read_value(handle)
            result.op = converted
            converted.results.append(result)
        self._op_count += 1
        if self._op_count > limits.MAX_OPS:
            raise InputError(
                f"the input is over the limit of {limits.MAX_OPS:,} ops", self._name, code=ErrorCode.INPUT_LIMIT
            )
        if len(op.regions):
            self._depth += 1
            if self._depth > limits.MAX_REGION_DEPTH:
                raise InputError(
                    f"regions are nested more than {limits.MAX_REGION_DEPTH} deep",
                    converted.get_source_location(),
                    code=ErrorCode.INPUT_LIMIT,
                )
            converted.regions = [self._read_region(region) for region in op.regions]
            self._depth -= 1
        if len(blocks) > 1:
            converted.successors = [blocks[successor] for successor in op.successors]
        dialect = name.partition(".")[0]
        if dialect not in _REBUILDABLE_DIALECTS:
            converted.original = op
        elif dialect == "linalg" and converted.regions:
            maps = op_attributes.get("indexing_maps") or self.read_attribute(get_indexing_maps(op))
            converted.maps = tuple(indexing_map.value for indexing_map in maps.value)
            if name == ELEMENTWISE and (NAMED_OP in op_attributes or NAMED_OP in split_metadata(op.location)[1]):
                _restore_named_op(converted)
        return converted

    def _read_region(self, region: Any) -> list[Block]:
        blocks = {handle: Block() for handle in region.blocks}
        for handle, block in blocks.items():
            for argument in handle.arguments:
                value = self._read_value(argument)
                value.location = self._read_location(argument.location)
                block.arguments.append(value)
            block.ops = [self._read_op(op.operation, blocks) for op in handle]
        return list(blocks.values())

    def _read_location(self, location: Any) -> Any:
        if isinstance(location, ir.FileLineColLoc) and location.filename == UNNAMED_FILE:
            return ir.Location.file(self._name, *self._source_map.get_position(location.start_line, location.start_col))
        return split_metadata(location)[0]

    def _read_value(self, handle: Any) -> Value:
        value = self._values.get(handle)
        if value is None:
            value = self._values[handle] = Value(self.read_type(handle.type))
        return value

    def read_type(self, handle: Any) -> Type:
        converted = self._types.get(handle)
        if converted is None:
            converted = self._types[handle] = self._convert_type(handle)
            self.type_handles[converted] = handle
        return converted

    def _convert_type(self, mlir_type: Any) -> Type:
        if isinstance(mlir_type, ir.RankedTensorType):
            encoding = "" if mlir_type.encoding is None else str(mlir_type.encoding)
            return types.get_tensor_type(_read_shape(mlir_type), self.read_type(mlir_type.element_type), encoding)
        if isinstance(mlir_type, ir.MemRefType):
            space = "" if mlir_type.memory_space is None else str(mlir_type.memory_space)
            return types.get_memref_type(
                _read_shape(mlir_type), self.read_type(mlir_type.element_type), _read_layout(mlir_type), space
            )
        if isinstance(mlir_type, ir.UnrankedTensorType):
            return types.get_unranked_type(self.read_type(mlir_type.element_type), True)
        if isinstance(mlir_type, ir.UnrankedMemRefType) and mlir_type.memory_space is None:
            return types.get_unranked_type(self.read_type(mlir_type.element_type), False)
        if isinstance(mlir_type, ir.FunctionType):
            return types.get_function_type(
                tuple(map(self.read_type, mlir_type.inputs)), tuple(map(self.read_type, mlir_type.results))
            )
        return types.get_named_type(str(mlir_type))

    def read_attribute(self, handle: Any) -> Attribute:
        converted = self._attributes.get(handle)
        if converted is None:
            converted = self._convert_attribute(handle)
            if self.attribute_handles.get(converted.text, handle) != handle:
                # `distinct` attributes print alike when each is printed alone.
                converted = Attribute(self._create_handle(), converted.value)
            self._attributes[handle] = converted
            self.attribute_handles[converted.text] = handle
        return converted

    def _create_handle(self) -> str:
        return f"#eqsat.handle<{len(self.attribute_handles)}>"

    def _convert_attribute(self, handle: Any) -> Attribute:
        # The bindings give a resource no class of its own.
        if type(handle) is ir.Attribute and str(handle).startswith("dense_resource<"):
            return Attribute(self._create_handle(), Elements(self.read_type(handle.type), None, lambda: handle))
        if isinstance(handle, ir.DenseElementsAttr):
            elements = Elements(self.read_type(handle.type), self._read_splat(handle), lambda: handle)
            is_small = handle.is_splat or len(handle) <= _MAX_INLINE_ELEMENTS
            return Attribute(str(handle) if is_small else self._create_handle(), elements)
        if isinstance(handle, ir.ArrayAttr):
            return attributes.create_array(map(self.read_attribute, handle))
        if isinstance(handle, ir.DictAttr):
            return attributes.create_dictionary({entry.name: self.read_attribute(entry.attr) for entry in handle})
        return Attribute(str(handle), self._get_python_value(handle))

    def _read_splat(self, handle: Any) -> Attribute | None:
        is_scalar = isinstance(handle.type.element_type, ir.IntegerType | ir.IndexType | ir.FloatType)
        return self.read_attribute(handle.get_splat_value()) if is_scalar and handle.is_splat else None

    def _get_python_value(self, handle: Any) -> Any:
        if isinstance(handle, ir.BoolAttr | ir.FloatAttr):
            return handle.value
        if isinstance(handle, ir.IntegerAttr):
            # The text is exact at any width.
            return int(str(handle).partition(" ")[0])
        if isinstance(handle, ir.StringAttr):
            return handle.value_bytes.decode(errors="replace")
        if isinstance(handle, ir.FlatSymbolRefAttr):
            return handle.value
        if isinstance(handle, _DENSE_ARRAYS):
            return tuple(handle)
        if isinstance(handle, ir.AffineMapAttr):
            return _read_affine_map(handle.value)
        if isinstance(handle, ir.TypeAttr):
            return self.read_type(handle.value)
        return None


def _restore_named_op(op: Op) -> None:
    """Rules and cost models know the op by the name that the input gave it."""
    name = NAMED_OPS_BY_KIND.get(parse_kind(op.attributes["kind"].text))
    if name and all(indexing_map is affine.get_identity_map(indexing_map.dims) for indexing_map in op.maps or ()):
        op.name = name
        op.attributes = {key: value for key, value in op.attributes.items() if key not in _ELEMENTWISE_ONLY}


def _read_shape(mlir_type: Any) -> types.Shape:
    return tuple(max(size, types.DYNAMIC) for size in mlir_type.shape)


def _read_layout(mlir_type: Any) -> StridedLayout | str | None:
    def get_static_entry(number: int) -> int | None:
        return None if number == attributes.DYNAMIC_ENTRY else number

    layout = mlir_type.layout
    if isinstance(layout, ir.StridedLayoutAttr):
        return StridedLayout(tuple(map(get_static_entry, layout.strides)), get_static_entry(layout.offset))
    return None if layout == ir.AffineMapAttr.get(ir.AffineMap.get_identity(mlir_type.rank)) else str(layout)


def _read_affine_map(handle: Any) -> AffineMap:
    return affine.get_affine_map(handle.n_dims, map(_read_affine_expr, handle.results), handle.n_symbols)


def _read_affine_expr(handle: Any) -> Expr:
    if isinstance(handle, ir.AffineDimExpr):
        return affine.get_dim_expr(handle.position)
    if isinstance(handle, ir.AffineSymbolExpr):
        return affine.get_symbol_expr(handle.position)
    if isinstance(handle, ir.AffineConstantExpr):
        return affine.get_constant_expr(handle.value)
    left, right = _read_affine_expr(handle.lhs), _read_affine_expr(handle.rhs)
    return (
        left + right if isinstance(handle, ir.AffineAddExpr) else left.combine(_AFFINE_OPERATORS[type(handle)], right)
    )
