"""From a Dynamo graph to functional ATen graphs. AOTAutograd takes care of gradients and of mutated inputs."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import Any

import torch
import torch._inductor.config
from torch import fx
from torch._dynamo.backends.common import aot_autograd
from torch._functorch._aot_autograd.utils import make_boxed_func
from torch._guards import TracingContext
from torch._inductor.freezing import replace_params_with_constants
from torch.nn.attention import SDPBackend, sdpa_kernel

from eqsat.torch_compile.decompositions import get_decompositions
from eqsat.torch_compile.partition import partition_graph

type _BoxedFunction = Callable[[list[Any]], Any]


def compile_graph(graph_module: fx.GraphModule, example_inputs: Sequence[Any]) -> Callable[..., Any]:
    backend = aot_autograd(
        fw_compiler=_compile_aten_graph,
        inference_compiler=_compile_inference_graph,
        decompositions=get_decompositions(),
    )
    # The fused attention kernels have backward ops of their own, without decompositions.
    with sdpa_kernel(SDPBackend.MATH) if torch.is_grad_enabled() else nullcontext():
        return backend(graph_module, example_inputs)


def _compile_inference_graph(graph_module: fx.GraphModule, example_inputs: Sequence[Any]) -> _BoxedFunction:
    if not torch._inductor.config.freezing or torch.is_grad_enabled():
        return _compile_aten_graph(graph_module, example_inputs)
    context = TracingContext.get()
    kept = replace_params_with_constants(graph_module, context.params_flat_unwrap_subclasses or [], context.fw_metadata)
    host_module = partition_graph(graph_module)
    return make_boxed_func(lambda *arguments: host_module(*(arguments[index] for index in kept)))


def _compile_aten_graph(graph_module: fx.GraphModule, example_inputs: Sequence[Any]) -> _BoxedFunction:
    return make_boxed_func(partition_graph(graph_module).forward)
