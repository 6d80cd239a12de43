"""A script that reads and prints the MLIR on stdin. If it survives on a small stack, so will eqsat on a normal one."""

import sys
import threading

from iree.compiler import ir

_STACK_BYTES = 2**20


def _read_and_print() -> None:
    with ir.Context() as context:
        context.enable_multithreading(False)
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(sys.stdin.buffer.read())
        text = module.operation.get_asm(
            binary=True, large_elements_limit=1, large_resource_limit=1, assume_verified=True
        )
        sys.stdout.buffer.write(text)


if __name__ == "__main__":
    threading.stack_size(_STACK_BYTES)
    thread = threading.Thread(target=_read_and_print)
    thread.start()
    thread.join()
