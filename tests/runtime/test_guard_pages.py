"""Under guard pages, an access just outside a buffer ends the process."""

import faulthandler
import os
import resource
import signal

import numpy as np
import pytest

from eqsat.runtime.guard_pages import GuardedProgram
from tests.backend.native_support import compile_text

# Reads the argument, a global and an allocation, each at its own index.
READ_THREE_BUFFERS = """
memref.global constant @table : memref<3xf32> = dense<[10.0, 20.0, 30.0]>
func.func @main(%argument: memref<3xf32>, %i: index, %j: index, %k: index) -> f32 {
  %table = memref.get_global @table : memref<3xf32>
  %allocation = memref.alloc() : memref<3xf32>
  memref.copy %argument, %allocation : memref<3xf32> to memref<3xf32>
  %a = memref.load %argument[%i] : memref<3xf32>
  %b = memref.load %table[%j] : memref<3xf32>
  %c = memref.load %allocation[%k] : memref<3xf32>
  %partial = arith.addf %a, %b : f32
  %sum = arith.addf %partial, %c : f32
  memref.dealloc %allocation : memref<3xf32>
  return %sum : f32
}"""


def get_exit_code_of_fork(function, *arguments):
    if not (pid := os.fork()):
        try:
            faulthandler.disable()
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            function(*arguments)
        finally:
            os._exit(0)
    return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize(("side", "outside_index"), [("start", -1), ("end", 3)])
def test_each_kind_of_buffer_is_guarded(side, outside_index):
    program, argument = GuardedProgram(compile_text(READ_THREE_BUFFERS), side), np.float32([1, 2, 3])
    assert (program(argument, 0, 0, 0), program(argument, 2, 2, 2)) == (12, 36)
    for indices in (outside_index * np.eye(3, dtype=int)).tolist():
        assert get_exit_code_of_fork(program, argument, *indices) == -signal.SIGSEGV
