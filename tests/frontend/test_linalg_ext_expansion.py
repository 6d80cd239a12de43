import numpy as np
import pytest

import eqsat


def sample(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape).astype(np.float32)


def compile_source(source):
    return eqsat.compile(source, eqsat.Options(threads=1))


def compute_attention(scores, values):
    weights = np.exp(scores)
    totals = weights.sum(-1, keepdims=True)
    return weights @ values / np.where(totals == 0, 1, totals)


@pytest.mark.parametrize(("properties", "scale"), [("<scale = 0.25>", 0.25), ("", 8**-0.5)])
def test_tm_tensor_attention(properties, scale):
    executable = compile_source(f"""
    !t = tensor<2x4x8xf32>
    func.func @main(%q: !t, %k: !t, %v: !t) -> !t {{
      %init = arith.constant dense<0.0> : !t
      %0 = tm_tensor.attention {properties} ins(%q, %k, %v : !t, !t, !t) outs(%init : !t) -> !t
      return %0 : !t
    }}""")
    query, key, value = (sample(2, 4, 8, seed=seed) for seed in range(3))
    expected = compute_attention(query @ key.mT * scale, value)
    np.testing.assert_allclose(executable(query, key, value), expected, atol=1e-5)


def test_attention_with_shared_keys_transposed_values_a_mask_and_a_score_function():
    executable = compile_source("""
    func.func @main(%q: tensor<3x?x8xf32>, %k: tensor<?x8xf32>, %v: tensor<6x?xf32>, %mask: tensor<?x?xi1>,
                    %scale: f32, %init: tensor<3x?x6xf32>) -> tensor<3x?x6xf32> {
      %0 = iree_linalg_ext.attention <indexing_maps = [
          affine_map<(k2, h, m, k1, n) -> (h, m, k1)>, affine_map<(k2, h, m, k1, n) -> (k2, k1)>,
          affine_map<(k2, h, m, k1, n) -> (n, k2)>, affine_map<(k2, h, m, k1, n) -> ()>,
          affine_map<(k2, h, m, k1, n) -> (m, k2)>, affine_map<(k2, h, m, k1, n) -> (h, m, n)>]>
          ins(%q, %k, %v, %scale, %mask : tensor<3x?x8xf32>, tensor<?x8xf32>, tensor<6x?xf32>, f32, tensor<?x?xi1>)
          outs(%init : tensor<3x?x6xf32>) {
      ^bb0(%score: f32):
        %capped = math.tanh %score : f32
        %key = iree_linalg_ext.index 0 : index
        %integer = arith.index_cast %key : index to i32
        %bias = arith.sitofp %integer : i32 to f32
        %sum = arith.addf %capped, %bias : f32
        iree_linalg_ext.yield %sum : f32
      } -> tensor<3x?x6xf32>
      return %0 : tensor<3x?x6xf32>
    }""")
    query, key, value, mask = sample(3, 4, 8), sample(5, 8, seed=1), sample(6, 5, seed=2), np.tri(4, 5, -1, bool)
    scores = np.where(mask, np.tanh(query @ key.T * 0.5) + np.arange(5), -np.inf)
    result = executable(query, key, value, mask, 0.5, sample(3, 4, 6))
    np.testing.assert_allclose(result, compute_attention(scores, value.T), atol=1e-5)


@pytest.mark.parametrize("predicate", ["slt", "sle"])
def test_sort_is_stable_for_every_length(predicate):
    executable = compile_source(f"""
    !t = tensor<?x2xi32>
    func.func @main(%keys: !t, %values: !t) -> (!t, !t) {{
      %0:2 = iree_linalg_ext.sort dimension(0) ins(%keys, %values : !t, !t) outs(%keys, %values : !t, !t) {{
      ^bb0(%a: i32, %b: i32, %c: i32, %d: i32):
        %1 = arith.cmpi {predicate}, %a, %b : i32
        iree_linalg_ext.yield %1 : i1
      }} -> !t, !t
      return %0#0, %0#1 : !t, !t
    }}""")
    for length in [*range(20), 1000]:
        keys = np.random.default_rng(length).integers(0, 5, (length, 2), np.int32)
        sorted_keys, order = executable(keys, np.indices(keys.shape, np.int32)[0])
        np.testing.assert_array_equal(sorted_keys, np.sort(keys, 0))
        np.testing.assert_array_equal(order, np.argsort(keys, 0, stable=True))


def test_top_k_arg_compare_and_exclusive_scan():
    greater = """{
      ^bb0(%a: f32, %b: f32):
        %is_greater = arith.cmpf ogt, %a, %b : f32
        iree_linalg_ext.yield %is_greater : i1
      }"""
    executable = compile_source(f"""
    !x = tensor<5xf32>
    !v = tensor<2xf32>
    !i = tensor<2xi32>
    func.func @main(%x: !x, %earlier: !v, %earlier_indices: !i, %start: tensor<f32>)
        -> (!v, !i, !i, tensor<i32>, !x) {{
      %merged:2 = iree_linalg_ext.topk dimension(0) ins(%x : !x) outs(%earlier, %earlier_indices : !v, !i)
          {greater} -> !v, !i
      %top:2 = iree_linalg_ext.topk_v2 dimension(0) ins(%x : !x) outs(%earlier, %earlier_indices : !v, !i)
          {greater} -> !v, !i
      %value = tensor.empty() : tensor<f32>
      %index = tensor.empty() : tensor<i32>
      %best:2 = iree_linalg_ext.arg_compare dimension(0) ins(%x : !x) outs(%value, %index : tensor<f32>, tensor<i32>)
          {greater} -> tensor<f32>, tensor<i32>
      %sums:2 = iree_linalg_ext.scan dimension(0) inclusive(false) ins(%x : !x) outs(%x, %start : !x, tensor<f32>) {{
      ^bb0(%a: f32, %b: f32):
        %sum = arith.addf %a, %b : f32
        iree_linalg_ext.yield %sum : f32
      }} -> !x, tensor<f32>
      return %merged#0, %merged#1, %top#1, %best#1, %sums#0 : !v, !i, !i, tensor<i32>, !x
    }}""")
    results = executable(np.float32([-3, -1, -2, -1, -5]), np.float32([9, -4]), np.int32([70, 80]), np.float32(10))
    assert [result.tolist() for result in results] == [[9, -1], [70, 1], [1, 3], 1, [10, 7, 6, 4, 3]]


def test_masked_gather_and_scatter_with_a_dimension_map():
    executable = compile_source("""
    !table = tensor<2x3x2xi32>
    !rows = tensor<3x2xi32>
    func.func @main(%table: !table, %indices: !rows, %mask: tensor<3xi1>, %rows: !rows) -> (!rows, !table) {
      %gathered = iree_linalg_ext.gather dimension_map = [1, 0]
          ins(%table, %indices, %mask : !table, !rows, tensor<3xi1>) outs(%rows : !rows) -> !rows
      %scattered = iree_linalg_ext.scatter dimension_map = [1, 0] unique_indices(false)
          ins(%rows, %indices, %mask : !rows, !rows, tensor<3xi1>) outs(%table : !table) {
      ^bb0(%update: i32, %old: i32):
        %difference = arith.subi %old, %update : i32
        iree_linalg_ext.yield %difference : i32
      } -> !table
      return %gathered, %scattered : !rows, !table
    }""")
    table, rows = np.arange(12, dtype=np.int32).reshape(2, 3, 2), np.int32([[10, 20], [30, 40], [50, 60]])
    gathered, scattered = executable(table, np.int32([[2, 0], [0, 1], [2, 0]]), np.array([True, False, True]), rows)
    assert gathered.tolist() == [[4, 5], [30, 40], [4, 5]]
    table[0, 2] -= rows[0] + rows[2]
    np.testing.assert_array_equal(scattered, table)


def test_fft_stages_without_coefficient_tables():
    executable = compile_source("""
    !t = tensor<8xf32>
    func.func @main(%stage: index, %real: !t, %imaginary: !t) -> (!t, !t) {
      %0:2 = iree_linalg_ext.fft ins(%stage : index) outs(%real, %imaginary : !t, !t) : !t, !t
      return %0#0, %0#1 : !t, !t
    }""")
    signal = sample(2, 8)
    parts = signal[:, [0, 4, 2, 6, 1, 5, 3, 7]]
    for stage in (1, 2, 3):
        parts = executable(stage, *parts)
    np.testing.assert_allclose(parts[0] + 1j * parts[1], np.fft.fft(signal[0] + 1j * signal[1]), atol=1e-5)
