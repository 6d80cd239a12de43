"""The external programs that take MLIR on memrefs to a shared library."""

import hashlib
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from benchmarks.spellings import convert_text
from eqsat.support.errors import EqsatError

_MLIR_OPT, _MLIR_TRANSLATE, _CLANG = "mlir-opt-22", "mlir-translate-22", "clang-22"
_RUNTIME = "libmlir_c_runner_utils.so"
"""Holds the function that a strided `memref.copy` becomes a call of."""
_TIMEOUT_SECONDS = 900
_MAX_STDERR_LENGTH = 1000

# Only IREE's build knows the linalg_ext dialect, and only upstream's has every conversion to LLVM.
_TO_LOOPS = (
    "func.func(iree-linalg-ext-to-loops)",
    "convert-linalg-to-loops",
    "fold-memref-alias-ops",
    "expand-strided-metadata",
    "lower-affine",
)
_TO_LLVM = (
    "scf-forall-to-for",
    "convert-bufferization-to-memref",
    "expand-strided-metadata",
    "lower-affine",
    "convert-scf-to-cf",
    "convert-vector-to-llvm",
    "convert-math-to-llvm",
    "convert-math-to-libm",
    "arith-expand",
    "finalize-memref-to-llvm{use-generic-functions}",  # Allocates through heap.c instead of malloc.
    "convert-arith-to-llvm",
    "convert-index-to-llvm",
    "convert-func-to-llvm",
    "convert-cf-to-llvm",
    "convert-ub-to-llvm",
    "reconcile-unrealized-casts",
)


class NativeError(EqsatError):
    """A program that cannot be compiled or called, or that crashes."""


def list_missing_tools() -> list[str]:
    """Return the required tools and libraries that are not installed."""
    missing = [tool for tool in (_MLIR_OPT, _MLIR_TRANSLATE, _CLANG) if shutil.which(tool) is None]
    if _MLIR_OPT not in missing and not (_find_library_directory() / _RUNTIME).exists():
        missing.append(_RUNTIME)
    return missing


def run_tool(label: str, command: Sequence[str | Path], stdin: bytes = b"") -> bytes:
    """Run `command` and return its stdout. `label` names it in errors."""
    try:
        child = subprocess.run(command, input=stdin, capture_output=True, timeout=_TIMEOUT_SECONDS)
    except OSError as error:
        raise NativeError(f"{label} cannot be started: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise NativeError(f"{label} timed out after {_TIMEOUT_SECONDS} seconds") from None
    if child.returncode:
        outcome = f"crashed ({signal.strsignal(-child.returncode)})" if child.returncode < 0 else "failed"
        stderr = child.stderr.decode(errors="replace").strip()[:_MAX_STDERR_LENGTH]
        raise NativeError(f"{label} {outcome}: {stderr}".removesuffix(": "))
    return child.stdout


def run_passes(text: str, passes: Sequence[str]) -> str:
    """Return `text` after `passes`, run by the MLIR build whose bindings eqsat uses."""
    command = [_find_iree_opt(), *_create_pass_flags(passes), "--allow-unregistered-dialect"]
    return run_tool("iree-opt", command, convert_text(text, 24).encode()).decode()


def build_shared_library(text: str, *, optimize: bool, cache_directory: Path | None = None) -> bytes:
    """Compile the memref program `text` with the counting allocator, or load it from `cache_directory`."""
    loops = convert_text(run_passes(text, _TO_LOOPS), 22).encode()
    lowered = run_tool(_MLIR_OPT, [_MLIR_OPT, *_create_pass_flags(_TO_LLVM), "--emit-bytecode"], loops)
    llvm = run_tool(_MLIR_TRANSLATE, [_MLIR_TRANSLATE, "--mlir-to-llvmir"], lowered)
    heap, libraries = Path(__file__).with_name("heap.c"), _find_library_directory()
    # -Bsymbolic keeps the program's `main` from resolving to that of the process which loads it.
    linking = ["-shared", f"-Wl,-Bsymbolic,-z,defs,-rpath,{libraries}", f"-L{libraries}", f"-l:{_RUNTIME}", "-lm"]
    flags = ["-O2" if optimize else "-O0", "-w", "-fPIC", *linking]
    with tempfile.TemporaryDirectory(dir=cache_directory) as directory:
        built = cached = Path(directory, "program.so")
        if cache_directory:
            cache_key = (llvm, heap.read_bytes(), flags, run_tool(_CLANG, [_CLANG, "--version"]))
            cached = cache_directory / f"{hashlib.sha256(repr(cache_key).encode()).hexdigest()}.so"
        if not cached.exists():
            run_tool(_CLANG, [_CLANG, heap, "-x", "ir", "-", *flags, "-o", built], llvm)
            built.replace(cached)
        return cached.read_bytes()


def _create_pass_flags(passes: Sequence[str]) -> list[str]:
    return [f"--pass-pipeline=builtin.module({','.join(passes)})", "--mlir-disable-threading"]


@cache
def _find_iree_opt() -> str:
    from iree.compiler.tools.binaries import find_tool

    return str(find_tool("iree-opt"))


def _find_library_directory() -> Path:
    """LLVM installs `lib` beside the `bin` to which the symlinks of its tools resolve."""
    return Path(shutil.which(_MLIR_OPT) or _MLIR_OPT).resolve().parent.parent / "lib"
