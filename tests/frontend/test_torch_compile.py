import itertools
import math

import pytest
import torch
import torch._inductor.config
import transformers
from torch.nn import functional

import eqsat
from eqsat.torch_compile.decompositions import get_decompositions

SIZES = {"vocab_size": 50, "hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 24}


@pytest.fixture(autouse=True)
def reset_torch():
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    torch.compiler.reset()
    yield
    torch.set_num_threads(thread_count)


@pytest.fixture
def compilations(monkeypatch):
    """The options and the executable of each call of `eqsat.compile`."""
    calls, compile_source = [], eqsat.compile

    def record_call(source, options, **keywords):
        calls.append((options, compile_source(source, options, **keywords)))
        return calls[-1][1]

    monkeypatch.setattr(eqsat, "compile", record_call)
    return calls


def compile_model(model, **options):
    return torch.compile(model, backend="eqsat", fullgraph=True, **options)


def assert_matches_eager(function, *arguments, **tolerances):
    torch.testing.assert_close(compile_model(function)(*arguments), function(*arguments), equal_nan=True, **tolerances)


def sample_tokens(batch_size, length):
    attention_mask = torch.ones(batch_size, length, dtype=torch.int64)
    attention_mask[-1, -2:] = 0
    return {"input_ids": torch.randint(50, (batch_size, length)), "attention_mask": attention_mask}


@torch.no_grad()
def test_bert_with_dynamic_sizes(compilations):
    model = transformers.BertModel(transformers.BertConfig(**SIZES)).eval()
    compiled = compile_model(model, dynamic=True)
    for shape in [(2, 7), (3, 5)]:
        tokens = sample_tokens(*shape)
        torch.testing.assert_close(compiled(**tokens)[:2], model(**tokens)[:2])
    assert len(compilations) == 1
    tokens["input_ids"][0, 0] = 50
    with pytest.raises(eqsat.ExecutionError, match="index"):
        compiled(**tokens)


@torch.no_grad()
def test_llama_with_grouped_queries():
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**SIZES, num_key_value_heads=2)).eval()
    tokens = sample_tokens(2, 7)
    torch.testing.assert_close(compile_model(model)(**tokens).logits, model(**tokens).logits)


@torch.no_grad()
@torch._inductor.config.patch(freezing=True)
def test_frozen_resnet_takes_only_the_image(compilations):
    model = transformers.ResNetModel(transformers.ResNetConfig(embedding_size=8, hidden_sizes=[16], depths=[1])).eval()
    image = torch.randn(1, 3, 16, 16)
    torch.testing.assert_close(compile_model(model)(image)[:2], model(image)[:2])
    assert len(compilations[0][1].signature.arguments) == 1


@torch.no_grad()
def test_updated_weights_and_thread_count_take_effect(compilations):
    model, rows = torch.nn.Linear(4, 3), torch.randn(2, 4)
    compiled = compile_model(model)
    compiled(rows)
    model.weight.add_(1)
    torch.testing.assert_close(compiled(rows), model(rows))
    torch.set_num_threads(2)
    torch.testing.assert_close(compiled(rows), model(rows))
    assert [options.threads for options, _ in compilations] == [1, 2]


def test_gradients_with_attention_and_dropout():
    def compute_loss(hidden, weight):
        projected = functional.dropout(functional.layer_norm(hidden @ weight, (4,)), 0.3)
        return functional.scaled_dot_product_attention(projected, hidden, hidden, is_causal=True).square().sum()

    inputs = [torch.randn(shape, requires_grad=True) for shape in [(1, 2, 3, 4), (4, 4)]]
    gradients = []
    for function in (compile_model(compute_loss), compute_loss):
        torch.manual_seed(1)
        gradients.append(torch.autograd.grad(function(*inputs), inputs))
    torch.testing.assert_close(*gradients)


def test_gradients_of_average_pooling():
    def compute_loss(image):
        return functional.adaptive_avg_pool2d(functional.avg_pool2d(image, 3, 2, 1), (2, 3)).square().sum()

    image = torch.randn(1, 2, 6, 7, requires_grad=True)
    gradients = [
        torch.autograd.grad(function(image), image) for function in (compile_model(compute_loss), compute_loss)
    ]
    torch.testing.assert_close(*gradients)


@pytest.mark.parametrize("rank", [2, 3])
def test_average_pooling_decompositions_match_eager(rank):
    def assert_backward_matches(name, output, *arguments):
        op, gradient = getattr(torch.ops.aten, f"{name}{rank}d_backward").default, torch.randn_like(output)
        gradient.view(-1)[0] = math.inf
        expected = op(gradient, tensor, *arguments)
        torch.testing.assert_close(get_decompositions()[op](gradient, tensor, *arguments), expected)

    tensor = torch.randn(2, *[5, 6, 7][:rank])
    windows = [([2], [], [0]), ([3], [2], [1]), ([2], [3], [1]), ([4, 3, 2][:rank], [1, 2, 3][:rank], [2, 0, 1][:rank])]
    for window, *options in itertools.product(windows, [False, True], [False, True], [None, 5]):
        output = getattr(torch.ops.aten, f"avg_pool{rank}d")(tensor, *window, *options)
        assert_backward_matches("avg_pool", output, *window, *options)
    for size in (1, 3, 4, 9, 14):
        assert_backward_matches("_adaptive_avg_pool", torch.empty(2, *[size] * rank))


def test_mutation_aliasing_strides_and_scalars():
    def function(matrix, counter, factor):
        counter.add_(1)
        scaled = matrix * factor
        return scaled, scaled[1:], matrix[:, ::2], matrix.shape[0] * factor

    matrix, counter = torch.randn(5, 3).T, torch.zeros(2)
    results = compile_model(function, dynamic=True)(matrix, counter, 3)
    torch.testing.assert_close(results, function(matrix, torch.zeros(2), 3), check_stride=True)
    assert counter.tolist() == [1, 1]
    assert results[1].untyped_storage().data_ptr() == results[0].data_ptr()
    assert results[2].data_ptr() == matrix.data_ptr()


def test_attention_masks_scale_and_groups():
    def function(query, key, bias):
        def attend(**options):
            return functional.scaled_dot_product_attention(query, key, key * 2, enable_gqa=True, **options)

        return attend(is_causal=True, scale=0.7), attend(attn_mask=bias), attend(attn_mask=bias > 0)

    bias = torch.randn(3, 5)
    bias[1] = -math.inf
    assert_matches_eager(function, torch.randn(2, 4, 3, 8), torch.randn(2, 2, 5, 8), bias)


def test_nans_propagate():
    def function(x, y):
        extrema = torch.maximum(x, y), torch.minimum(x, y), x.clamp(-1, 1), x.max(1), x.argmin()
        return *extrema, x.isfinite(), x.sort(stable=True), x.topk(2).values

    x = torch.tensor([[1, math.nan, -2, math.inf], [0, 3, 3, -math.inf]])
    assert_matches_eager(function, x, torch.randn(4))


def test_narrow_and_wide_dtypes():
    def function(ones, half, pixels, double):
        sums = ones.sum(), ones.cumsum(0), ones[None] @ ones[:, None]
        integers = pixels + 200, pixels > 127, pixels.sort().values, (double * 255).to(torch.uint8)
        return *sums, *integers, half * 1e5, 0.1 - double

    arguments = [
        torch.ones(1000, dtype=torch.bfloat16),
        torch.tensor([0.25], dtype=torch.float16),
        torch.tensor([255, 3, 128], dtype=torch.uint8),
        torch.tensor([0.9], dtype=torch.float64),
    ]
    assert_matches_eager(function, *arguments, rtol=0, atol=0)


def test_ops_with_decompositions():
    def function(x, indices):
        shapes = functional.pad(x, (-1, 2)), x.unfold(1, 3, 2) + 1, x.roll(2, 1), torch.eye(4) * 2, indices**5 ^ 3
        statistics = torch.var_mean(x, 1), x.kthvalue(2), torch.fft.rfft(x, norm="ortho").abs(), x.erfc()
        updates = torch.ops.aten.index_put(x.view(2, 3, 4), [indices, None, indices], x[:3, :3], True)
        return *shapes, *statistics, updates

    assert_matches_eager(function, torch.randn(4, 6), torch.tensor([1, -1, 0]))


def test_index_out_of_bounds_raises():
    compiled = compile_model(lambda x, read, written: x.index_put((written,), x[read]))
    valid, invalid = torch.tensor([0]), torch.tensor([10**9])
    for read, written in [(invalid, valid), (valid.clone(), invalid)]:
        with pytest.raises(eqsat.ExecutionError, match="index out of bounds"):
            compiled(torch.zeros(3), read, written)


def test_unsupported_op_is_named_with_its_python_line():
    message = r"test_torch_compile.py:\d+:0: error: cannot import 'torch.aten.cummax'"
    with pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match=message):
        compile_model(lambda x: x.cummax(0))(torch.zeros(3))


@pytest.mark.parametrize(
    ("function", "device"),
    [(lambda x: x + 1, "meta"), (lambda x: x[1:], "meta"), (lambda x: x.to("meta") + 1, "cpu")],
    ids=["input", "view", "intermediate"],
)
def test_tensor_on_another_device_is_refused(function, device):
    with pytest.raises(torch._dynamo.exc.BackendCompilerFailed, match=r"only CPU tensors.*\(3,\) is on device 'meta'"):
        compile_model(function)(torch.zeros(3, device=device))
