"""`--bufferize` on the `flow.tensor` ops that no rule decomposes."""

import pytest

import eqsat
from benchmarks import native
from eqsat.check import check
from tests.transforms.bufferize.test_bufferize import needs_native_tools, run_bufferize


def create_function(arguments, body, result):
    return f"func.func @main({arguments}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def assert_bufferizes_correctly(text, **options):
    output = run_bufferize(text, **options)
    assert "tensor" not in output
    verdict = check(text, output, trials=4)
    assert verdict and verdict.compared, verdict
    return output


def create_bitcast(old, new):
    """Return a bitcast of a strided slice, which must be made contiguous first."""
    count, element = old.split("x", 1)
    source_type = f"tensor<{2 * int(count)}x{element}>"
    body = f"""%s = tensor.extract_slice %a[1] [{count}] [2] : {source_type} to tensor<{old}>
    %r = flow.tensor.bitcast %s : tensor<{old}> -> tensor<{new}>"""
    return create_function(f"%a: {source_type}", body, f"tensor<{new}>")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("8xi8", "2xi32"),
        ("4xi32", "2x4xi16"),
        ("3xi8", "3x2xi4"),
        ("8xi2", "1xi16"),
        ("4xf16", "f64"),
        ("2xf32", "8xi8"),
        ("2xcomplex<f32>", "2x2xf32"),
        ("4xf32", "2xcomplex<f32>"),
        ("2xcomplex<f32>", "2xi64"),
    ],
)
def test_a_bitcast_may_change_the_width(old, new):
    assert_bufferizes_correctly(create_bitcast(old, new))


def test_a_bitcast_is_not_computed_in_a_non_contiguous_subview():
    body = """%b = flow.tensor.bitcast %a : tensor<2xi16> -> tensor<2x2xi8>
    %r = tensor.insert_slice %b into %d[1, 1] [2, 2] [1, 1] : tensor<2x2xi8> into tensor<3x4xi8>"""
    assert_bufferizes_correctly(create_function("%a: tensor<2xi16>, %d: tensor<3x4xi8>", body, "tensor<3x4xi8>"))


def test_a_bitcast_accepts_signed_and_unsigned_integers():
    output = run_bufferize(create_bitcast("4xui8", "2xsi16"))
    assert "ui8 to i8" in output and "i16 to si16" in output


@needs_native_tools
def test_a_bitcast_is_correct_as_native_code():
    reference = create_function(
        "%a: tensor<4xi16>",
        """%c = arith.constant dense<8> : tensor<4xi16>
        %high = arith.shrui %a, %c : tensor<4xi16>
        %r = arith.trunci %high : tensor<4xi16> to tensor<4xi8>""",
        "tensor<4xi8>",
    )
    body = """%b = flow.tensor.bitcast %a : tensor<4xi16> -> tensor<8xi8>
    %r = tensor.extract_slice %b[1] [4] [2] : tensor<8xi8> to tensor<4xi8>"""
    assert not native.evaluate(
        reference, run_bufferize(create_function("%a: tensor<4xi16>", body, "tensor<4xi8>"))
    ).faults


@pytest.mark.parametrize("op", ['transfer %a : tensor<4xf32> to "gpu"', 'barrier %a : tensor<4xf32> on "gpu"'])
def test_device_op_is_a_view_unless_unknown_ops_are_allowed(op):
    body = f"%b = flow.tensor.{op}\n%r = arith.negf %b : tensor<4xf32>"
    donated = create_function("%a: tensor<4xf32> {bufferization.writable = true}", body, "tensor<4xf32>")
    assert "memref.alloc" not in assert_bufferizes_correctly(donated)
    assert "memref.alloc" in assert_bufferizes_correctly(create_function("%a: tensor<4xf32>", body, "tensor<4xf32>"))
    assert '"gpu"' in run_bufferize(donated, allow_unknown_ops=True)


def test_a_dynamic_constant_is_a_global_that_is_never_written():
    body = """%c = flow.tensor.dynamic_constant dense<[1, 2, 3]> : tensor<3xi32> -> tensor<?xi32>
    %r = flow.tensor.store %x, %c : tensor<?xi32>{%n}"""
    text = create_function("%x: i32", f"%n = arith.constant 3 : index\n{body}", "tensor<?xi32>")
    assert 'memref.global "private" constant' in assert_bufferizes_correctly(text)


def test_a_sparse_literal_is_a_global():
    body = "%r = flow.tensor.constant sparse<[[1]], [2.0]> : tensor<4xf32>"
    assert "memref<4xf32> = sparse<1, 2.0" in run_bufferize(create_function("", body, "tensor<4xf32>"))


def test_a_load_without_indices_reads_the_first_element():
    assert_bufferizes_correctly(
        create_function("%a: tensor<2x3xi8>", "%r = flow.tensor.load %a : tensor<2x3xi8>", "i8")
    )


@pytest.mark.parametrize(
    ("body", "result", "reason"),
    [
        ("%r = flow.tensor.bitcast %a : tensor<4xi8> -> tensor<32xi1>", "tensor<32xi1>", "packing of its elements"),
        ('%r = flow.tensor.constant #flow.parameter.named<"w"> : tensor<4xi8>', "tensor<4xi8>", "not in the module"),
        ('%r = flow.tensor.encode %a : tensor<4xi8> -> tensor<4xi8, "e">', 'tensor<4xi8, "e">', "has no encoding"),
        ('flow.tensor.trace "a" = [%a : tensor<4xi8>]\n%r = arith.constant 0 : i8', "i8", "print a trace"),
    ],
)
def test_op_without_buffer_form_is_rejected_with_reason(body, result, reason):
    text = create_function("%a: tensor<4xi8>", body, result)
    with pytest.raises(eqsat.InputError, match=rf"<input>:2:\d+: error: flow\.tensor\.\w+ has no buffer.*{reason}"):
        run_bufferize(text)
    assert "flow.tensor." in run_bufferize(text, allow_unknown_ops=True)
