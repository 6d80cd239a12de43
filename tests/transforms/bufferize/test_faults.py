"""Runs the cases in `tests/programs/faults`, which `// -----` separates. A case has FileCheck lines and may say:

    // FLAGS: --cost ops      the flags of `eqsat opt`; `--bufferize` by default
    // COUNTS: memref.copy=0  how often these ops occur in the output
    // RETURNS: 7             the result of @main, which takes no arguments
    // ERROR: text            the input is refused with this message
    // NOT-RUN: a reason      the interpreter cannot run it

A case that the interpreter can run is also checked under each of `MODES`.
"""

import argparse
import io
import re
import shlex
from functools import cache
from pathlib import Path

import pytest
from filecheck.finput import FInput
from filecheck.matcher import Matcher
from filecheck.options import Options as FileCheckOptions
from filecheck.parser import Parser, pattern_for_opts

import eqsat
from eqsat import interpret
from eqsat.check import check
from eqsat.cli.arguments import add_run_flags, build_options
from eqsat.mlir import Document

DIRECTORY = Path(__file__).parents[2] / "programs" / "faults"
CASES = [
    pytest.param(text, id=f"{path.stem}-{index}")
    for path in sorted(DIRECTORY.glob("*.mlir"))
    for index, text in enumerate(path.read_text().split("// -----\n\n"))
]
MODES = (
    "",
    "--bufferize --allow-unknown-ops",
    "--bufferize --allow-unknown-ops --keep-signatures",
    "--bufferize --allow-unknown-ops --out-params",
)


def get_directive(text, name, default=None):
    match = re.search(rf"^// {name}:(.*)", text, re.M)
    return match[1].strip() if match else default


@cache
def get_context():
    return Document("").context


def optimize(text, flags):
    parser = argparse.ArgumentParser()
    add_run_flags(parser)
    return eqsat.optimize(text, build_options(parser.parse_args(shlex.split(flags))), context=get_context())


def parse(text):
    document = Document(text, context=get_context())
    return document.write(document.program)


def assert_output_matches(text, output):
    counts = dict(word.split("=") for word in get_directive(text, "COUNTS", "").split())
    assert {name: str(len(re.findall(rf"{name}\b", output))) for name in counts} == counts, output
    if "// CHECK" in text:
        options = FileCheckOptions("case")
        directives = Parser(options, io.StringIO(text), *pattern_for_opts(options))
        assert Matcher(options, FInput("output", output), directives).run() == 0, output


def assert_restrict_is_unique(output):
    for function in output.split("func.func"):
        operands = re.findall(r"to_tensor (%\w+) restrict", function)
        assert len(operands) == len(set(operands)), output


@pytest.mark.parametrize("text", CASES)
def test_case_has_its_expected_result(text):
    flags = get_directive(text, "FLAGS", "--bufferize")
    if message := get_directive(text, "ERROR"):
        with pytest.raises(eqsat.InputError, match=re.escape(message)):
            optimize(text, flags)
        return
    result = optimize(text, flags)
    assert_output_matches(text, result.text())
    assert_restrict_is_unique(result.text())
    if get_directive(text, "NOT-RUN"):
        return
    modes = [mode for mode in MODES if "--out-params" not in mode or "-> tensor<?" not in text]
    for output in {result.text(), *(optimize(text, mode).text() for mode in modes)}:
        if expected := get_directive(text, "RETURNS"):
            assert int(interpret.run(Document(parse(output)).program, "main", []).results[0]) == int(expected), output
        verdict = check(parse(text), parse(output), trials=4)
        assert verdict, f"{verdict}\n{output}"
