import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jaxlib.mlir.dialects import stablehlo

import eqsat
from eqsat.check import check
from eqsat.cli import main

OPTIONS = eqsat.Options(threads=1)
ADD = """func.func @main(%a: tensor<4xui8>) -> tensor<4xui8> {
  %sum = stablehlo.add %a, %a : tensor<4xui8>
  return %sum : tensor<4xui8>
}
"""


def sample(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def assert_matches_jax(function, *arguments):
    lowered = jax.jit(function).lower(*arguments)
    results = eqsat.compile(lowered, OPTIONS).run(jax.tree.leaves(arguments))
    for result, expected in zip(results, jax.tree.leaves(lowered.compile()(*arguments)), strict=True):
        np.testing.assert_allclose(result, expected, rtol=1e-4, atol=1e-5, strict=True)


def test_training_step_of_a_transformer_block():
    def compute_loss(weights, tokens):
        hidden = weights["embedding"][tokens]
        query, key, value = jnp.split((hidden @ weights["qkv"]).reshape(1, 6, 6, 4), 3, axis=2)
        hidden += jax.nn.dot_product_attention(query, key, value, is_causal=True).reshape(6, 8)
        logits = jax.nn.gelu(jax.nn.standardize(hidden)) @ weights["embedding"].T
        return -jnp.take_along_axis(jax.nn.log_softmax(logits[:-1]), tokens[1:, None], 1).mean()

    weights = {"embedding": sample(10, 8), "qkv": sample(8, 24, seed=1) / 3}
    assert_matches_jax(jax.value_and_grad(compute_loss), weights, np.array([3, 1, 3, 9, 0, 1], np.int32))


def test_signature_is_that_of_the_python_function():
    closed_over = sample(8, 200)

    def function(matrix, unused, pixels):
        return jax.checkpoint(jnp.sin)(matrix @ closed_over), pixels // 3, pixels > 127

    pixels = np.array([1, 128, 255], np.uint8)
    assert_matches_jax(function, sample(2, 8), pixels, pixels)


def test_sort_top_k_and_fft_with_ties_and_special_values():
    values = np.round(sample(4, 8))
    values[0], values[1, 2], values[2, 3] = -np.inf, np.nan, np.inf

    def function(x, finite):
        return jnp.argsort(x), jnp.sort(x, 0), lax.top_k(x, 3), jnp.cumsum(finite, 1), jnp.abs(jnp.fft.rfft(finite))

    assert_matches_jax(function, values, sample(4, 8))


def test_indices_out_of_bounds_are_clamped_or_dropped():
    def function(table, indices, unsigned):
        return table[indices], table.at[indices].add(1.0), jnp.take(table, unsigned, 0, mode="clip")

    indices = np.array([3, 3, -1, 2**30, -(2**30)], np.int32)
    assert_matches_jax(function, sample(200, 2), indices, np.array([5, 150, 255], np.uint8))


def test_bf16_products_accumulate_in_f32():
    ones = np.ones((1, 1000), jnp.bfloat16)
    assert eqsat.compile(jax.jit(lambda x: x @ x.T).lower(ones), OPTIONS)(ones).item() == 1000


def test_portable_artifact():
    pixels = np.array([3, 200], np.uint8)
    module = jax.jit(lambda x: x // 2).lower(pixels).compiler_ir()
    executable = eqsat.compile(stablehlo.serialize_portable_artifact(module, "1.10.0"), OPTIONS)
    np.testing.assert_array_equal(executable(pixels), pixels // 2, strict=True)


def test_unsupported_op_is_named_with_its_python_line():
    lowered = jax.jit(lambda x: jnp.linalg.cholesky(x)).lower(np.eye(3, dtype=np.float32))
    with pytest.raises(
        eqsat.InputError, match=r"test_stablehlo_import.py:\d+:\d+: error: cannot import 'lapack_spotrf"
    ):
        eqsat.compile(lowered)


def test_import_happens_only_on_request_and_keeps_locations(tmp_path):
    path = tmp_path / "add.mlir"
    path.write_text(ADD)
    assert "stablehlo.add" in eqsat.optimize(path).text()
    imported = eqsat.optimize(path, eqsat.Options(import_dialects=True)).text(eqsat.Printing(debug_info=True))
    assert "stablehlo" not in imported
    assert f'"{path}":2:10' in imported


def test_allow_unknown_ops_keeps_what_cannot_be_imported():
    source = ADD.replace("stablehlo.add %a, %a :", "stablehlo.custom_call @kernel(%a) : (tensor<4xui8>) ->")
    with pytest.raises(eqsat.InputError, match="<input>:2:10: error: cannot import 'kernel'"):
        eqsat.optimize(source, eqsat.Options(bufferize=True))
    assert "custom_call @kernel" in eqsat.optimize(source, eqsat.Options(bufferize=True, allow_unknown_ops=True)).text()


def test_check_imports_both_programs(tmp_path):
    assert not check(ADD, ADD.replace("add", "multiply"), trials=2)
    path = tmp_path / "add.mlir"
    path.write_text(ADD)
    assert main(["opt", str(path), "--bufferize", "--check", "-o", str(tmp_path / "out.mlir")]) == 0
