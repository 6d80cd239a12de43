"""Each elementwise op, on scalars and on vectors, gives the bits that the interpreter gives."""

import itertools

import ml_dtypes
import numpy as np
import pytest

from eqsat.ir.types import get_bit_width, get_named_type
from eqsat.mlir.elements import get_dtype, wrap_integers
from tests.backend.native_support import assert_matches_interpreter, load_text

LANE_COUNT = 4
FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"


def create_program(element, count, operations, lane_count):
    """Each operation is `(text, result element)`. In the text, T and R are the operand and the result type."""
    memrefs = [f"memref<{count}x{result}>" for _, result in operations]
    source = f"memref<{count}x{element}>"

    def format_type(name):
        return f"vector<{lane_count}x{name}>" if lane_count else name

    def format_access(verb, name, memref):
        if not lane_count:
            return f"memref.{verb} {name}[%i] : {memref}"
        return f"vector.{verb} {name}[%i] : {memref}, {format_type(memref.split('x', 1)[1][:-1])}"

    lines = [f"%out{index} = memref.alloc() : {memref}" for index, memref in enumerate(memrefs)]
    lines += [f"%{name} = arith.constant {value} : index" for name, value in (("zero", 0), ("count", count))]
    lines += [f"%step = arith.constant {lane_count or 1} : index", "scf.for %i = %zero to %count step %step {"]
    lines += [f"%{name} = {format_access('load', f'%{name}_in', source)}" for name in "ab"]
    for index, (text, result) in enumerate(operations):
        typed_text = text.replace(" T", f" {format_type(element)}").replace(" R", f" {format_type(result)}")
        lines += [f"%r{index}:{2 if 'extended' in text else 1} = {typed_text}"]
        lines += [format_access("store", f"%r{index}#{int('extended' in text)}, %out{index}", memrefs[index])]
    names, types = ", ".join(f"%out{index}" for index in range(len(memrefs))), ", ".join(memrefs)
    body = "\n".join(lines)
    return (
        f"func.func @main(%a_in: {source}, %b_in: {source}) -> ({types}) {{\n{body}\n}}\nreturn {names} : {types}\n}}"
    )


def check_operations(element, operations, left, right, target="host", lane_counts=(None, LANE_COUNT)):
    operands = [np.resize(operand, -(-len(left) // LANE_COUNT) * LANE_COUNT) for operand in (left, right)]
    scalar_text = create_program(element, len(operands[0]), operations, None)
    for lane_count in lane_counts:
        executable = load_text(create_program(element, len(operands[0]), operations, lane_count), target)
        assert_matches_interpreter(scalar_text, operands, executable, [text for text, _ in operations])


def create_pairs(values):
    indices = np.array(list(itertools.product(range(len(values)), repeat=2)))
    return values[indices[:, 0]], values[indices[:, 1]]


def sample_floats(element):
    dtype = get_dtype(get_named_type(element))
    limits = ml_dtypes.finfo(dtype)
    values = [0.0, -0.0, np.inf, -np.inf, np.nan, 0.5, -1.5, 2.5, 1 / 3, -7.3]
    values += [float(limits.max), -float(limits.smallest_subnormal), 1 + float(limits.eps)]
    return np.array(values).astype(dtype)


def sample_integers(element):
    top = 2 ** (get_bit_width(get_named_type(element)) - 1)
    return wrap_integers(np.array([0, 1, -1, 2, -3, 5, 7, top - 1, -top, top // 3], np.int64), get_named_type(element))


@pytest.mark.parametrize(
    ("element", "target"),
    [("f32", "host"), ("f32", "generic"), ("f64", "host"), ("f16", "host"), ("f16", "generic"), ("bf16", "host")],
)
def test_float_ops(element, target):
    binary = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf"
    unary = "absf ceil floor trunc round roundeven sqrt rsqrt"
    operations = [(f"arith.{name} %a, %b : T", element) for name in binary.split()]
    operations += [(f"math.{name} %a : T", element) for name in unary.split()]
    operations += [(f"math.{name} %a : T", "i1") for name in ("isnan", "isinf", "isfinite")]
    operations += [(f"arith.cmpf {predicate}, %a, %b : T", "i1") for predicate in FLOAT_PREDICATES.split()]
    operations += [(f"arith.{name} %a : T to R", "i32") for name in ("fptosi", "fptoui")]
    operations += [("arith.negf %a : T", element), ("arith.flush_denormals %a : T", element)]
    operations += [("math.copysign %a, %b : T", element), ("math.fma %a, %b, %a : T", element)]
    check_operations(element, operations, *create_pairs(sample_floats(element)), target)


def test_f64_math_functions_are_those_of_libm():
    names = "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 sin sinh tanh"
    operations = [(f"math.{name} %a : T", "f64") for name in names.split()]
    operations += [(f"math.{name} %a, %b : T", "f64") for name in ("atan2", "powf")]
    check_operations("f64", operations, sample_floats("f64"), sample_floats("f64")[::-1])


@pytest.mark.parametrize("element", ["i1", "i4", "i8", "i32", "i64", "index"])
def test_integer_ops(element):
    binary = "addi subi muli andi ori xori maxsi minsi maxui minui shli shrsi shrui"
    operations = [(f"arith.{name} %a, %b : T", element) for name in binary.split()]
    operations += [(f"arith.cmpi {predicate}, %a, %b : T", "i1") for predicate in INTEGER_PREDICATES.split()]
    if element == "index":
        operations += [("arith.index_cast %a : T to R", "i16")]
    else:
        operations += [(f"math.{name} %a : T", element) for name in ("absi", "ctlz", "cttz", "ctpop")]
        operations += [(f"arith.{name}_extended %a, %b : T", element) for name in ("mulsi", "mului")]
        operations += [("arith.addui_extended %a, %b : T, R", "i1")]
        operations += [(f"arith.{name} %a : T to R", "index") for name in ("index_cast", "index_castui")]
        operations += [(f"arith.{name} %a : T to R", "f32") for name in ("sitofp", "uitofp")]
    check_operations(element, operations, *create_pairs(sample_integers(element)))


@pytest.mark.parametrize("element", ["i8", "i64"])
def test_integer_division_and_power(element):
    left, right = create_pairs(sample_integers(element))
    is_defined = (right != 0) & ((left != left.min()) | (right != -1)) & ((left != 0) | (right > 0))
    names = "divsi divui remsi remui floordivsi ceildivsi ceildivui"
    operations = [(f"arith.{name} %a, %b : T", element) for name in names.split()]
    check_operations(element, [*operations, ("math.ipowi %a, %b : T", element)], left[is_defined], right[is_defined])


def test_complex_ops():
    real, imaginary = create_pairs(sample_floats("f32"))
    values = np.stack([real, imaginary], -1).view(np.complex64).reshape(-1)
    operations = [(f"complex.{name} %a, %b : T", "complex<f32>") for name in ("add", "sub", "mul")]
    operations += [(f"complex.{name} %a : T", "complex<f32>") for name in ("neg", "conj")]
    operations += [(f"complex.{name} %a : T", "f32") for name in ("re", "im")]
    check_operations("complex<f32>", operations, values, np.roll(values, 5), lane_counts=[None])


def run_conversion(text, source, result, values):
    program = create_program(source, len(values), [(text, result)], None)
    return load_text(program, "generic")(values, values)


def assert_same_floats(actual, expected):
    is_nan = np.isnan(expected.astype(np.float32))
    np.testing.assert_array_equal(np.isnan(actual.astype(np.float32)), is_nan)
    assert actual[~is_nan].tobytes() == expected[~is_nan].tobytes()


@pytest.mark.filterwarnings("ignore:.*encountered in")
@pytest.mark.parametrize(
    "element", ["f16", "bf16", "f8E5M2", "f8E4M3FN", "f8E4M3", "f8E3M4", "f8E5M2FNUZ", "f8E4M3B11FNUZ", "f4E2M1FN"]
)
def test_narrow_formats_convert_every_value_and_every_midpoint(element):
    dtype = get_dtype(get_named_type(element))
    narrow = np.arange(2 ** get_bit_width(get_named_type(element))).astype(f"u{dtype.itemsize}").view(dtype)
    wide = narrow.astype(np.float32)
    assert_same_floats(run_conversion("arith.extf %a : T to R", element, "f32", narrow), wide)

    finite = np.unique(wide[np.isfinite(wide)]).astype(np.float64)
    overflow_threshold = finite[-1] + (finite[-1] - finite[-2]) / 2
    midpoints = np.array([*(finite[1:] + finite[:-1]) / 2, overflow_threshold], np.float32)
    neighbours = [np.nextafter(midpoints, np.float32(direction)) for direction in (np.inf, -np.inf)]
    values = np.concatenate([wide, midpoints, *neighbours, np.float32([np.inf, -np.inf, 3e38, -1e-45])])
    assert_same_floats(run_conversion("arith.truncf %a : T to R", "f32", element, values), values.astype(dtype))


def test_conversions_to_narrow_floats_round_once():
    """Each input is just above a midpoint of bf16, and rounding it to f32 or f64 first would land on the midpoint."""
    doubles = np.array([1 + 2**-8 + 2**-40, -(1 + 2**-8 + 2**-40), 1 + 2**-8, 1e300])
    rounded = run_conversion("arith.truncf %a : T to R", "f64", "bf16", doubles)
    assert rounded.astype(float).tolist() == [1 + 2**-7, -(1 + 2**-7), 1, np.inf]
    integers = np.array([2**62 + 2**54 + 1, -(2**62 + 2**54 + 1), 2**30 + 2**22 + 1, 2**62 + 2**54, -3])
    rounded = run_conversion("arith.sitofp %a : T to R", "i64", "bf16", integers)
    assert rounded.astype(float).tolist() == [2**62 + 2**55, -(2**62 + 2**55), 2**30 + 2**23, 2**62, -3]


def test_a_product_and_a_sum_are_not_fused():
    operations = [("arith.mulf %a, %a fastmath<fast> : T", "f32"), ("arith.subf %r0#0, %b fastmath<fast> : T", "f32")]
    values = np.random.default_rng(0).standard_normal(16, np.float32)
    text = create_program("f32", 16, operations, LANE_COUNT)
    assert not load_text(text)(values, values * values)[1].any()
