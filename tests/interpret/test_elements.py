import numpy as np
import pytest
from iree.compiler import ir

from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.types import get_named_type, get_tensor_type
from eqsat.mlir import Document
from eqsat.mlir.elements import UnreadableError, to_array

SAMPLES = {
    "i1": (["true", "false", "false"], [True, False, False]),
    "i4": (["7", "-8", "-1"], [7, -8, -1]),
    "i24": (["5", "-8388608", "-1"], [5, -8388608, -1]),
    "ui8": (["255", "0", "1"], [255, 0, 1]),
    "index": (["-9223372036854775807", "0", "1"], [-(2**63) + 1, 0, 1]),
    "f16": (["0.5", "0xFC00", "-2.0"], [0.5, -np.inf, -2]),
    "bf16": (["1.5", "0x7F80", "-2.0"], [1.5, np.inf, -2]),
    "f8E4M3FN": (["1.5", "448.0", "-2.0"], [1.5, 448, -2]),
    "f64": (["0.1", "1.0e300", "-2.0"], [0.1, 1e300, -2]),
    "complex<f32>": (["(1.0, 2.0)", "(0.5, -1.0)", "(0.0, 3.0)"], [1 + 2j, 0.5 - 1j, 3j]),
}


def read_dense(literal, type_):
    document = Document(f"module attributes {{test.value = dense<{literal}> : {type_}}} {{}}")
    attribute = document.program.attributes["test.value"]
    return to_array(attribute, attribute.value.type).tolist()


@pytest.mark.parametrize("element", SAMPLES)
@pytest.mark.parametrize("repeats", [1, 41, 101], ids=["literals", "hexadecimal", "handle"])
def test_dense(element, repeats):
    literals, values = SAMPLES[element]
    assert read_dense(f"[{', '.join(literals * repeats)}]", f"tensor<{3 * repeats}x{element}>") == values * repeats


@pytest.mark.parametrize("element", SAMPLES)
def test_splat_and_empty(element):
    literals, values = SAMPLES[element]
    assert read_dense(literals[0], f"tensor<2x2x{element}>") == [[values[0]] * 2] * 2
    assert read_dense("", f"tensor<2x0x{element}>") == [[], []]


def read_resource(name):
    module = ir.Module.parse(
        f"""module attributes {{test.value = dense_resource<{name}> : tensor<2xi16>}} {{}}
        {{-# dialect_resources: {{ builtin: {{ blob: "0x020000000100FEFF" }} }} #-}}""",
        ir.Context(),
    )
    type_, handle = get_tensor_type((2,), get_named_type("i16")), module.operation.attributes["test.value"]
    return to_array(Attribute("#handle", Elements(type_, None, lambda: handle)), type_).tolist()


def test_resource():
    assert read_resource("blob") == [1, -2]
    with pytest.raises(UnreadableError, match="not in the file"):
        read_resource("__elided__")
