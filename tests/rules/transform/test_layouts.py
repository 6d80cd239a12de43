"""Packs and unpacks cancel across whole models."""

import re

import eqsat
from benchmarks.corpus import load_model


def test_the_layers_of_a_packed_mlp_stay_packed():
    output = eqsat.optimize(load_model("mlp_packed")).text()
    packed = re.findall(r"linalg\.pack (%\w+)", output)
    assert packed and all(source.startswith("%arg") for source in packed)
    assert output.count("linalg.unpack") == 1
