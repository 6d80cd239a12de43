"""Helpers that run a few lines of MLIR."""

import numpy as np

from eqsat.check import Status, check
from eqsat.interpret import run
from eqsat.mlir import Document

CONSTANTS = "\n".join(f"%c{number} = arith.constant {number} : index" for number in range(9))


def create_module(signature, body, declarations=""):
    """Return a module with `declarations` and a function `@main`, in which `%c0` to `%c8` are index constants."""
    return f"{declarations}\nfunc.func @main{signature} {{\n{CONSTANTS}\n{body}\n}}"


def run_main(text, *arguments, **options):
    return run(Document(text).program, "main", arguments, **options)


def to_lists(value):
    """Return `value` as nested lists, with None for an undefined element."""
    return np.where(value.mask, None, np.asarray(value.data).astype(object)).tolist()


def compute_results(text, *arguments, **options):
    return [to_lists(value) for value in run_main(text, *arguments, **options).results]


def assert_refines(before, after, **options):
    """Also accept programs that return only `tensor.empty`, of which only the sizes can be compared."""
    verdict = check(before, after, **options)
    assert verdict.status in (Status.AGREES, Status.NOTHING_COMPARED), verdict
