"""Compiling finished programs without the optimiser, and comparing them with the interpreter."""

import numpy as np

from eqsat import interpret
from eqsat.backend.machine import select_machine
from eqsat.backend.program import compile_program
from eqsat.check.compare import compare_bits
from eqsat.mlir import Document
from eqsat.runtime.executable import LoadedProgram


def compile_text(text, target="host", **keywords):
    return compile_program(Document(text).program, select_machine(target), **keywords)


def load_text(text, target="host", **keywords):
    return LoadedProgram(compile_text(text, target, **keywords))


def assert_matches_interpreter(text, arguments, executable=None, labels=None):
    """Every element that the interpreter defines must have the same bits, or be NaN in both results."""
    expected_results = interpret.run(Document(text).program, "main", arguments, strict=False).results
    results = (executable or load_text(text)).run(arguments)
    assert results
    for index, (expected, actual) in enumerate(zip(expected_results, results, strict=True)):
        label = labels[index] if labels else f"result {index}"
        assert (actual.shape, actual.dtype) == (expected.shape, expected.data.dtype), label
        assert not expected.mask.all() or not actual.size, label
        is_wrong = ~compare_bits(expected.data, actual) & ~expected.mask
        assert not is_wrong.any(), (label, np.argwhere(is_wrong)[:4], expected.data[is_wrong][:4], actual[is_wrong][:4])
