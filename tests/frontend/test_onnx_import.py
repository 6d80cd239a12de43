import sys

import numpy as np
import onnx
import onnx.parser
import onnxruntime
import pytest
from onnx.reference import ReferenceEvaluator

import eqsat
from eqsat.frontend import onnx_model

OPTIONS = eqsat.Options(threads=1)
ENCODER = """
<ir_version: 8, opset_import: ["" : 12]>
encoder (int64[batch, length] token_ids, float[batch, length] mask_bias) => (float[batch, length, 32] hidden)
<int64[4] head_shape = {0, 0, 4, 8}, int64[3] hidden_shape = {0, 0, 32}, float scale = {0.35}>
{
  embedded = Gather(embedding, token_ids)
  projected = MatMul(embedded, projection)
  heads = Reshape(projected, head_shape)
  queries = Transpose<perm = [0, 2, 1, 3]>(heads)
  keys = Transpose<perm = [0, 2, 3, 1]>(heads)
  products = MatMul(queries, keys)
  scaled = Mul(products, scale)
  bias = Unsqueeze<axes = [1, 2]>(mask_bias)
  scores = Add(scaled, bias)
  weights = Softmax<axis = 3>(scores)
  attended = MatMul(weights, queries)
  transposed = Transpose<perm = [0, 2, 1, 3]>(attended)
  merged = Reshape(transposed, hidden_shape)
  residual = Add(merged, embedded)
  mean = ReduceMean<axes = [-1]>(residual)
  centered = Sub(residual, mean)
  hidden = Tanh(centered)
}
"""


def parse_model(graph, opset=20):
    return onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["" : {opset}, "custom" : 1]> {graph}')


def assert_matches_onnxruntime(model, executable, **inputs):
    expected_results = onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)
    for result, expected in zip(executable.run(list(inputs.values())), expected_results, strict=True):
        np.testing.assert_allclose(result, expected, atol=1e-5, strict=True)


def assert_matches_reference(model, executable, **inputs):
    expected_results = ReferenceEvaluator(model).run(None, inputs)
    for result, expected in zip(executable.run(list(inputs.values())), expected_results, strict=True):
        np.testing.assert_array_equal(result, expected, strict=True)


def create_encoder():
    generator = np.random.default_rng(0)
    model = onnx.parser.parse_model(ENCODER)
    for name, shape in (("embedding", (50, 32)), ("projection", (32, 32))):
        weight = generator.normal(scale=0.3, size=shape).astype(np.float32)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weight, name))
    return model


def test_encoder_with_external_data_and_dynamic_sizes(tmp_path):
    onnx.save(create_encoder(), tmp_path / "encoder.onnx", save_as_external_data=True, location="weights.bin")
    executable = eqsat.compile(tmp_path / "encoder.onnx", OPTIONS)
    generator = np.random.default_rng(1)
    for shape in [(1, 1), (3, 7)]:
        mask_bias = generator.choice(np.float32([0, -10]), shape)
        token_ids = generator.integers(-50, 50, shape)
        assert_matches_onnxruntime(create_encoder(), executable, token_ids=token_ids, mask_bias=mask_bias)
    with pytest.raises(eqsat.ArgumentError, match="token_ids"):
        executable(token_ids.astype(np.int32), mask_bias)
    with pytest.raises(eqsat.ExecutionError, match=r"embedded: .*index out of bounds"):
        executable(token_ids + 10**9, mask_bias)
    (tmp_path / "weights.bin").unlink()
    with pytest.raises(eqsat.InputError, match=r"external data.*weights\.bin"):
        eqsat.compile(tmp_path / "encoder.onnx")


def test_model_as_bytes_with_unsigned_and_boolean_tensors():
    model = parse_model("""graph (float[6] x, int64[2, 1] rows) => (uint8[6] pixels, bool[6] is_large, float[2] top,
                                                                 int64[2] indices, float[6] sums, float[6] updated)
    <float threshold = {100}, int64[1] k = {2}, int64 axis = {0}> {
      pixels = Cast<to = 2>(x)
      is_large = Greater(x, threshold)
      top, indices = TopK(x, k)
      sums = CumSum(x, axis)
      updated = ScatterND(x, rows, top)
    }""")
    executable = eqsat.compile(model.SerializeToString(), OPTIONS)
    assert_matches_onnxruntime(model, executable, x=np.float32([3, 200, 7, 255, 200, 0]), rows=np.array([[-1], [2]]))


def test_unsupported_op_is_named_with_its_node():
    model = parse_model("graph (float[2] x) => (float[2] y) { y = custom.Frobnicate(x) }")
    with pytest.raises(eqsat.InputError, match=r"cannot import 'onnx\.Frobnicate' \(node 'y'\)"):
        eqsat.optimize(model.SerializeToString())


def test_op_that_crashes_the_importer_is_named():
    model = parse_model("""graph (float[0, 3, 4] x) => (float[3, 4, 0] y) <int64[3] shape = {3, 4, 0}> {
      negated = Neg(x)
      reshaped = Reshape<allowzero = 1>(negated, shape)
      y = Abs(reshaped)
    }""")
    with pytest.raises(eqsat.InputError, match=r"'onnx\.Reshape' \(node 'reshaped'\): the importer crashes"):
        eqsat.optimize(model.SerializeToString())


def test_form_that_the_importer_miscompiles_is_refused():
    model = parse_model("""graph (float[1, 1, 2, 2] x, float[1, 2, 2, 2] grid) => (float[1, 1, 2, 2] y) {
      y = GridSample<mode = "nearest">(x, grid)
    }""")
    with pytest.raises(eqsat.InputError, match=r"'onnx\.GridSample' \(node 'y'\).*'nearest'"):
        eqsat.optimize(model.SerializeToString())


def test_truncated_file(tmp_path):
    (tmp_path / "model.onnx").write_bytes(create_encoder().SerializeToString()[:100])
    with pytest.raises(eqsat.InputError, match=r"model\.onnx: error: .*truncated"):
        eqsat.optimize(tmp_path / "model.onnx")


def test_missing_package_is_named_with_its_install_command(monkeypatch):
    data = create_encoder().SerializeToString()
    monkeypatch.setitem(sys.modules, "onnx", None)
    with pytest.raises(eqsat.InputError, match="pip install onnx"):
        eqsat.optimize(data)


def compile_model(model):
    return eqsat.compile(model.SerializeToString(), OPTIONS)


def sample_floats(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("opset", [11, 20])
def test_dynamic_quantization(opset):
    model = parse_model(
        """graph (float[4] x) => (uint8[4] y, float scale, uint8 zero_point) {
          y, scale, zero_point = DynamicQuantizeLinear(x)
        }""",
        opset,
    )
    executable = compile_model(model)
    for x in ([0, 0, 0, 0], [0, 2, -3, 0.5], [-1, -2.1, -1.3, -4], [1, 2.1, 1.3, 4], [0.5, 1.5, 2.5, 255]):
        assert_matches_onnxruntime(model, executable, x=np.float32(x))


@pytest.mark.parametrize("shape", ["5, 6", "rows, columns"])
def test_slice_with_negative_steps(shape):
    model = parse_model(f"""graph (float[{shape}] x) => (float[?, ?] mixed, float[?, ?] reversed, float[?, ?] empty)
    <int64[2] starts = {{20, 1}}, int64[2] ends = {{0, 5}}, int64[2] axes = {{-1, 0}}, int64[2] steps = {{-2, 3}},
     int64[1] last = {{-1}}, int64[1] lowest = {{-9223372036854775807}}, int64[1] one = {{1}}> {{
      mixed = Slice(x, starts, ends, axes, steps)
      reversed = Slice(x, last, lowest, "", last)
      empty = Slice(x, one, last, one, last)
    }}""")
    assert_matches_onnxruntime(model, compile_model(model), x=sample_floats(5, 6))


def test_slice_with_dynamic_steps():
    model = parse_model("""graph (float[n] x, int32[1] start, int32[1] end, int32[1] step) => (float[?] y) {
      y = Slice(x, start, end, "", step)
    }""")
    executable = compile_model(model)
    for start, end, step in np.int32([[1, 9, 2], [-1, -9, -1], [9, 1, -3], [1, 4, -1], [-9, -9, -1]])[:, :, None]:
        assert_matches_onnxruntime(model, executable, x=sample_floats(6), start=start, end=end, step=step)


def test_slice_with_dynamic_axes_and_negative_steps_is_refused():
    model = parse_model("""graph (float[3, 3] x, int64[1] axes) => (float[?, ?] y)
    <int64[1] last = {-1}, int64[1] first = {0}> { y = Slice(x, last, first, axes, last) }""")
    with pytest.raises(eqsat.InputError, match=r"'onnx\.Slice' \(node 'y'\): its axes must be constant"):
        compile_model(model)


@pytest.mark.parametrize("mode", ["constant", "reflect", "edge", "wrap"])
def test_pad_with_negative_pads(mode):
    model = parse_model(f"""graph (float[4, 6] x) => (float[?, ?] y, float[?, ?] columns)
    <int64[4] pads = {{-1, 2, 2, -2}}, int64[2] axis_pads = {{-2, 3}}, int64[1] axes = {{-1}}, float value = {{7}}> {{
      y = Pad<mode = "{mode}">(x, pads, value)
      columns = Pad<mode = "{mode}">(x, axis_pads, value, axes)
    }}""")
    assert_matches_reference(model, compile_model(model), x=sample_floats(4, 6))


@pytest.mark.parametrize("mode", ["constant", "reflect"])
def test_pad_with_dynamic_pads(mode):
    model = parse_model(f'graph (float[n] x, int64[2] pads) => (float[?] y) {{ y = Pad<mode = "{mode}">(x, pads) }}')
    executable, x = compile_model(model), sample_floats(5)
    for pads in np.int64([[2, 3], [-1, 2], [2, -2], [-2, -1]]):
        assert_matches_reference(model, executable, x=x, pads=pads)
    if mode == "constant":
        assert_matches_reference(model, executable, x=x, pads=np.int64([-6, 3]))
    else:
        with pytest.raises(eqsat.ExecutionError, match=r"y: .*index out of bounds"):
            executable(x, np.int64([-6, 3]))


def test_operators_defined_as_functions():
    model = parse_model(
        """graph (float[batch, 2, length, 4] x, float[4] scale, float[9, 2] cos, float[9, 2] sin,
                  int64[batch, length] positions) => (float[batch, 2, length, 4] y, float[batch, 2, length, 4] z) {
          normalized = RMSNormalization(x, scale)
          y = RotaryEmbedding(normalized, cos, sin, positions)
          z = RotaryEmbedding<interleaved = 1>(x, cos, sin, positions)
        }""",
        opset=23,
    )
    inputs = {"x": sample_floats(1, 2, 3, 4), "scale": sample_floats(4), "cos": sample_floats(9, 2)}
    inputs |= {"sin": sample_floats(9, 2) + 1, "positions": np.int64([[8, 0, 3]])}
    assert_matches_onnxruntime(model, compile_model(model), **inputs)


def test_causal_attention_with_grouped_queries():
    model = parse_model(
        """graph (float[1, 4, n, 2] query, float[1, 2, n, 2] key) => (float[1, 4, n, 2] y) {
          y = Attention<is_causal = 1>(query, key, key)
        }""",
        opset=23,
    )
    inputs = {"query": sample_floats(1, 4, 3, 2), "key": sample_floats(1, 2, 3, 2)}
    assert_matches_onnxruntime(model, compile_model(model), **inputs)


def test_dynamic_size_of_one_broadcasts():
    model = parse_model("""graph (float[a, b] x, float[?, ?] y, bool[c] mask)
    => (float[?, ?] selected, float[?, ?] expanded, float[?, 3] shifted) <float[3] bias = {1, 2, 3}> {
      selected = Where(mask, x, y)
      shape = Shape(y)
      expanded = Expand(x, shape)
      shifted = Add(x, bias)
    }""")
    executable = compile_model(model)
    for x_shape, y_shape, mask_size in [
        ((2, 3), (2, 3), 3),
        ((1, 3), (2, 1), 1),
        ((2, 1), (1, 1), 3),
        ((1, 1), (0, 3), 1),
    ]:
        mask = np.arange(mask_size) != 1
        assert_matches_onnxruntime(model, executable, x=sample_floats(*x_shape), y=-sample_floats(*y_shape), mask=mask)
    with pytest.raises(eqsat.ExecutionError, match=r"selected|expanded"):
        executable(sample_floats(2, 3), sample_floats(4, 3), mask)


def test_dynamic_batch_size_of_one_broadcasts():
    model = parse_model("""graph (float[a, 2, 3] x, float[b, 3, 2] y, float[4, 2, 2] z) => (float[4, 2, 2] result) {
      product = MatMul(x, y)
      result = MatMul(product, z)
    }""")
    executable, z = compile_model(model), sample_floats(4, 2, 2)
    for a, b in [(4, 4), (1, 4), (4, 1), (1, 1)]:
        assert_matches_onnxruntime(model, executable, x=sample_floats(a, 2, 3), y=sample_floats(b, 3, 2), z=z)
    for a, b in [(2, 4), (2, 2), (5, 5)]:
        with pytest.raises(eqsat.ExecutionError):
            executable(sample_floats(a, 2, 3), sample_floats(b, 3, 2), z)


@pytest.mark.parametrize(
    ("nodes", "branch_count"),
    [
        ("y = Relu(x)", 0),
        ("y = Slice(table, zero, length, two)", 0),
        ("flat = Flatten<axis = 2>(x) target = Concat<axis = 0>(rest, two, length) y = Reshape(flat, target)", 0),
        ("y = Conv<pads = [1, 1]>(x, filters)", 0),
        ("y = Slice(x, zero, two, two)", 2),
    ],
)
def test_sizes_that_are_equal_are_not_compared_at_run_time(nodes, branch_count):
    model = parse_model(f"""graph (float[?, 2, n] x, float[1, 2, 9] table, float[2, 2, 3] filters) => (float[?, 2, ?] z)
    <int64[1] zero = {{0}}, int64[1] two = {{2}}, int64[1] rest = {{-1}}> {{
      length = Shape<start = 2>(x)
      {nodes}
      z = Add(x, y)
    }}""")
    model = onnx_model._legalize_model(model)
    assert [node.op_type for node in model.graph.node].count("If") == branch_count
