"""The complex dialect. A complex number is a vector of its real and imaginary parts."""

import numpy as np

from eqsat.backend.builder import Operand
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, convert_type
from eqsat.backend.ops.floats import emit_libm_call
from eqsat.ir.operation import Op


def _split_operands(emitter: Emitter, op: Op) -> tuple[LlvmType, list[Operand]]:
    """Return the type of a part, and the real and imaginary part of each operand."""
    llvm_type = convert_type(op.operands[0].type)
    values = emitter.get_values(op.operands)
    components: list[Operand] = [
        emitter.emit(f"extractelement {llvm_type} {value}, i32 {lane}") for value in values for lane in (0, 1)
    ]
    return LlvmType(llvm_type.element), components


@register_lowering("complex.create")
def _emit_complex(emitter: Emitter, op: Op, real: Operand, imaginary: Operand) -> Operand:
    llvm_type = convert_type(op.result.type)
    partial = emitter.emit(f"insertelement {llvm_type} poison, {llvm_type.element} {real}, i32 0")
    return emitter.emit(f"insertelement {llvm_type} {partial}, {llvm_type.element} {imaginary}, i32 1")


@register_lowering("complex.constant")
def _lower_constant(emitter: Emitter, op: Op) -> Operand:
    llvm_type = convert_type(op.result.type)
    return llvm_type.format_array(np.array([part.value for part in op.get("value")], f"f{llvm_type.width // 8}"))


@register_lowering("complex.re", "complex.im")
def _lower_part(emitter: Emitter, op: Op, value: Operand) -> Operand:
    return _split_operands(emitter, op)[1][op.name == "complex.im"]


@register_lowering("complex.add", "complex.sub", "complex.neg")
def _lower_lanewise(emitter: Emitter, op: Op, *values: Operand) -> Operand:
    instruction = op.name.replace("complex.", "f")
    return emitter.emit(f"{instruction} {convert_type(op.result.type)} {', '.join(map(str, values))}")


@register_lowering("complex.conj")
def _lower_conjugate(emitter: Emitter, op: Op, value: Operand) -> Operand:
    part_type, (real, imaginary) = _split_operands(emitter, op)
    return _emit_complex(emitter, op, real, emitter.emit(f"fneg {part_type} {imaginary}"))


@register_lowering("complex.mul")
def _lower_product(emitter: Emitter, op: Op, *values: Operand) -> Operand:
    part_type, (a, b, c, d) = _split_operands(emitter, op)
    ac, bd, bc, ad = (emitter.emit(f"fmul {part_type} {x}, {y}") for x, y in ((a, c), (b, d), (b, c), (a, d)))
    real, imaginary = emitter.emit(f"fsub {part_type} {ac}, {bd}"), emitter.emit(f"fadd {part_type} {bc}, {ad}")
    return _emit_complex(emitter, op, real, imaginary)


@register_lowering("complex.eq", "complex.neq")
def _lower_comparison(emitter: Emitter, op: Op, left: Operand, right: Operand) -> Operand:
    predicate, reduction = ("oeq", "and") if op.name == "complex.eq" else ("une", "or")
    lanes = emitter.emit(f"fcmp {predicate} {convert_type(op.operands[0].type)} {left}, {right}")
    return emitter.emit(f"call i1 @llvm.vector.reduce.{reduction}(<2 x i1> {lanes})")


@register_lowering("complex.abs", "complex.angle")
def _lower_polar_coordinate(emitter: Emitter, op: Op, value: Operand) -> Operand:
    part_type, (real, imaginary) = _split_operands(emitter, op)
    return emit_libm_call("hypot" if op.name == "complex.abs" else "atan2", emitter, part_type, imaginary, real)
