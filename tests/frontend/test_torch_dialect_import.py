import numpy as np
import torch
from iree.compiler.extras.fx_importer import FxImporter

import eqsat


def test_exported_transformer_layer():
    torch.manual_seed(0)
    layer = torch.nn.TransformerEncoderLayer(16, 2, 24, batch_first=True).eval()
    tokens = torch.randn(2, 5, 16)
    importer = FxImporter()
    importer.import_frozen_program(torch.export.export(layer, (tokens,)).run_decompositions({}))
    text = str(importer.module)
    assert "torch.aten.scaled_dot_product_attention" in text
    np.testing.assert_allclose(eqsat.compile(text, eqsat.Options(threads=1))(tokens), layer(tokens).detach(), atol=1e-5)


def test_function_without_torch_ops():
    source = """func.func @main(%x: !torch.vtensor<[2],ui8>) -> !torch.vtensor<[2],ui8> {
      return %x : !torch.vtensor<[2],ui8>
    }"""
    pixels = np.array([1, 255], np.uint8)
    np.testing.assert_array_equal(eqsat.compile(source, eqsat.Options(threads=1))(pixels), pixels, strict=True)
