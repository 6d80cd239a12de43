"""The whole models in `benchmarks/models`. `python -m benchmarks.corpus NAME` prints one."""

import lzma
import sys
from pathlib import Path

from eqsat.support.errors import InputError

SUITES = ("", "full-size", "stablehlo")
"""The subdirectories of `benchmarks/models`. The small models are directly in it."""
COMPILE_TIME_ONLY = "llama_80"

_DIRECTORY = Path(__file__).with_name("models")
_SUFFIX = ".mlir.xz"


def list_model_names(suite: str = "") -> list[str]:
    paths = (_DIRECTORY / suite).glob(f"*{_SUFFIX}")
    return sorted(path.relative_to(_DIRECTORY).as_posix().removesuffix(_SUFFIX) for path in paths)


def load_model(name: str) -> str:
    """Return the MLIR text of the model `name`, or of that file if `name` ends in `.mlir`."""
    if name.endswith(".mlir"):
        return Path(name).read_text(encoding="utf-8")
    known_names = [model for suite in SUITES for model in list_model_names(suite)]
    if name not in known_names:
        raise InputError(f"there is no model {name!r}; the models are {', '.join(known_names)}")
    return lzma.decompress((_DIRECTORY / f"{name}{_SUFFIX}").read_bytes()).decode()


if __name__ == "__main__":
    sys.stdout.write(load_model(sys.argv[1]))
