"""Attributes that change the result of an op."""

import re
from importlib.resources import files

import numpy as np
import pytest

from eqsat.interpret import UndefinedBehaviourError, UnsupportedError
from eqsat.interpret.machine import OP_IMPLEMENTATIONS
from tests.interpret.support import compute_results, create_module, run_main

MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
ULP, MAX, TINY, INF = 2.0**-23, float(np.finfo("f4").max), 2.0**-149, float("inf")


@pytest.mark.parametrize(
    ("op", "operands", "expected"),
    [
        ("arith.addf", (1, 1e-10), (1, 1, 1 + ULP, 1, 1)),
        ("arith.addf", (-1, -ULP / 2), (-1, -1 - ULP, -1, -1, -1 - ULP)),
        ("arith.addf", (MAX, MAX), (INF, MAX, INF, MAX, INF)),
        ("arith.addf", (0.0, 0.0), (0.0,) * 5),
        ("arith.subf", (1, 1), (0.0, -0.0, 0.0, 0.0, 0.0)),
        ("arith.mulf", (TINY, -0.5), (-0.0, -TINY, -0.0, -0.0, -TINY)),
        ("arith.divf", (1, 0), (INF,) * 5),
        ("arith.divf", (1, 1 - ULP), (1 + ULP, 1 + ULP, 1 + 2 * ULP, 1 + ULP, 1 + ULP)),
        ("math.fma", (1e-10, 1e-10, 1), (1, 1, 1 + ULP, 1, 1)),
    ],
)
def test_rounding_modes(op, operands, expected):
    names = [f"%x{index}" for index in range(len(operands))]
    signature = f"({', '.join(f'{name}: f32' for name in names)}) -> f32"
    for mode, value in zip(MODES, expected, strict=True):
        text = create_module(signature, f"%r = {op} {', '.join(names)} {mode} : f32\n return %r : f32")
        assert run_main(text, *operands).results[0].data.tobytes() == np.float32(value).tobytes(), mode


def test_truncation_takes_a_rounding_mode():
    def truncate(element):
        body = f"%r = arith.truncf %x upward : tensor<2xf32> to tensor<2x{element}>\n return %r : tensor<2x{element}>"
        return compute_results(create_module(f"(%x: tensor<2xf32>) -> tensor<2x{element}>", body), [256.5, -256.5])[0]

    assert truncate("bf16") == [258, -256]
    with pytest.raises(UnsupportedError, match="rounding mode"):
        truncate("f8E4M3FN")


@pytest.mark.parametrize(
    ("result_type", "body", "expected"),
    [
        ("i1", "%m = index.constant -1 %r = index.cmp ult(%c1, %m)", True),
        ("i1", "%m = index.constant -1 %r = index.cmp slt(%c1, %m)", False),
        ("i32", "%r = arith.extui %x : i8 to i32", 255),
        ("i32", "%r = arith.extui %x nneg : i8 to i32", None),
        ("index", "%r = arith.index_castui %x nneg : i8 to index", None),
        ("f32", "%r = arith.uitofp %x nneg : i8 to f32", None),
        ("i1", "%z = arith.constant 0 : i8 %d, %r = arith.subui_extended %z, %x : i8, i1", True),
        ("f16", "%s = arith.constant 1.0e-5 : f16 %r = arith.flush_denormals %s : f16", 0),
    ],
)
def test_flags_and_predicates(result_type, body, expected):
    assert compute_results(create_module(f"(%x: i8) -> {result_type}", f"{body}\n return %r : {result_type}"), -1) == [
        expected
    ]


def test_bitcast_stores_a_boolean_in_a_byte():
    def bitcast(result_type):
        body = f"%r = flow.tensor.bitcast %x : tensor<8xi1> -> {result_type}\n return %r : {result_type}"
        return compute_results(create_module(f"(%x: tensor<8xi1>) -> {result_type}", body), [1, 0, 1, 1, 0, 0, 0, 0])[0]

    assert bitcast("tensor<8xi8>") == [1, 0, 1, 1, 0, 0, 0, 0]
    assert bitcast("tensor<2xi32>") == [0x01010001, 0]
    with pytest.raises(UndefinedBehaviourError):
        bitcast("tensor<1xi8>")


# Attributes that the interpreter reads on every op that has them, or that do not affect results.
GENERAL_ATTRIBUTES = """
    alignment arg_attrs assumptions branch_weights callee case_operand_segments case_values cases dim dimension fastmath
    gather_dims global in_bounds inner_dims_pos invariant is_immutable map mapping mask_dim_sizes msg name no_inline
    nofold nontemporal operandSegmentSizes outer_dims_perm permutation permutation_map predicate reassociation res_attrs
    scatter_dims target tied_operands unique value
"""
OP_SPECIFIC_ATTRIBUTES = {
    "isExact": "divsi divui shrsi shrui",
    "nonNeg": "extui index_castui uitofp",
    "overflowFlags": "addi muli shli subi trunci",
    "roundingmode": "addf convertf divf fma mulf subf truncf",
    "unsignedCmp": "for parallel",
}


def test_every_inherent_attribute_of_a_supported_op_is_known():
    """Fails when a release of the bindings adds an attribute, which the interpreter would otherwise ignore."""
    declared = set()
    for module in files("iree.compiler.dialects").iterdir():
        if module.name.endswith("_ops_gen.py") and module.name != "_vector_ops_gen.py":
            for definition in module.read_text().split("\nclass "):
                if (name := re.search(r'OPERATION_NAME = "(.*)"', definition)) and name[1] in OP_IMPLEMENTATIONS:
                    declared.update((name[1], key) for key in re.findall(r'attributes\["(\w+)"\]', definition))
    assert ("arith.addf", "roundingmode") in declared
    assert not [
        (op, key)
        for op, key in declared
        if not (key.startswith("static") or key in GENERAL_ATTRIBUTES.split())
        and op.rpartition(".")[2] not in OP_SPECIFIC_ATTRIBUTES.get(key, "").split()
    ]
