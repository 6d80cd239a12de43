"""Compiling a functional ATen graph, and calling the result with PyTorch tensors."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
import torch
from iree.compiler import ir
from iree.compiler.extras import fx_importer
from torch import fx
from torch._subclasses.fake_tensor import unset_fake_temporarily

import eqsat
from eqsat.frontend.importer import create_import_error
from eqsat.torch_compile.legalization import legalize_graph

_NAME = "<torch.compile>"


def compile_native_function(graph_module: fx.GraphModule) -> Callable[..., list[Any]]:
    """Dynamo guards on `torch.get_num_threads()`, so a later change compiles the graph again."""
    expected_values = [node.meta["val"] for node in graph_module.graph.output_node().all_input_nodes]
    dtypes = [value.dtype if isinstance(value, torch.Tensor) else None for value in expected_values]
    options = eqsat.Options(target="host", threads=torch.get_num_threads(), fast_math=True)
    executable = eqsat.compile(import_graph(graph_module), options, name=_NAME)

    def call_native(*arguments: Any) -> list[Any]:
        results = executable(*map(_to_numpy, arguments))
        return list(map(_from_numpy, results if isinstance(results, tuple) else [results], dtypes, strict=True))

    return call_native


def import_graph(graph_module: fx.GraphModule) -> Any:
    """Return `graph_module` as an `ir.Module` in the torch dialect."""
    legalize_graph(graph_module.graph)
    context = ir.Context()
    context.enable_multithreading(False)
    importer = fx_importer.FxImporter(context=context, graph_node_importer_cls=_NodeImporter)
    with unset_fake_temporarily():
        function = importer.import_stateless_graph(graph_module.graph)
    # Dynamo specialises sizes of 1, so a dynamic size never broadcasts.
    function.attributes["torch.assume_strict_symbolic_shapes"] = ir.UnitAttr.get(context)
    return importer.module


class _NodeImporter(fx_importer.GraphNodeImporter):  # type: ignore[misc]
    """Reports the node that the wheel's importer fails on, which raises assorted exceptions."""

    def import_nodes(self, nodes: Any, **options: Any) -> None:
        current: Any = None

        def track_nodes() -> Any:
            nonlocal current
            for current in nodes:  # noqa: UP028
                yield current

        try:
            super().import_nodes(track_nodes(), **options)
        except Exception as error:
            reason = f"{type(error).__name__}: {str(error)[:200]}"
            raise create_import_error(
                _NAME, str(current.target), self._cc.get_node_location(current), reason
            ) from error


def _to_numpy(value: Any) -> Any:
    if not isinstance(value, torch.Tensor):
        return value
    if value.dtype == torch.bfloat16:
        return value.detach().resolve_neg().view(torch.int16).numpy().view(ml_dtypes.bfloat16)
    return value.numpy(force=True)


def _from_numpy(result: Any, dtype: torch.dtype | None) -> Any:
    array = np.asarray(result)
    if dtype is None:
        return array.item()
    return torch.from_numpy(array.view(np.int16)).view(dtype) if dtype == torch.bfloat16 else torch.from_numpy(array)
