"""Linking object code into this process with LLVM's ORC JIT."""

import ctypes
import itertools
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

from llvmlite import binding

from eqsat.backend.machine import RUNTIME_MODULES, compile_runtime_objects, create_target_machine, select_machine

_library_numbers = itertools.count()


@cache
def _get_jit() -> Any:
    jit = binding.create_lljit_compiler(create_target_machine(select_machine("generic")), use_jit_link=True)
    keep_until_exit(jit)
    return jit


def keep_until_exit(value: object) -> None:
    """Leak a reference to `value`. Threads may still be in native code while the interpreter shuts down."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def load_objects(objects: Iterable[bytes], exports: Iterable[str], imports: Mapping[str, int]) -> Any:
    """Return a library that maps each name in `exports` to its address. It is unloaded with its last reference."""
    builder = binding.JITLibraryBuilder().add_current_process()
    for object_code in objects:
        builder.add_object_img(object_code)
    for name in exports:
        builder.export_symbol(name)
    for name, address in imports.items():
        builder.import_symbol(name, address)
    return builder.link(_get_jit(), f"library_{next(_library_numbers)}")


def load_runtime(overrides: Mapping[str, int]) -> dict[str, int]:
    """Load an allocator and a thread pool, and return their symbols. `overrides` replaces functions of libc."""
    names = [name for module in RUNTIME_MODULES for name in module.exported_names]
    library = load_objects(compile_runtime_objects(binding.get_process_triple()), names, overrides)
    keep_until_exit(library)
    return {name: library[name] for name in names}
