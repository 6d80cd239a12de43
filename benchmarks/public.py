"""Compare `eqsat opt --cost ops` with `iree-opt --canonicalize --cse` on a directory of split test files.

Run `python -m benchmarks.public DIRECTORY`. A case counts if iree-opt leaves fewer tensor ops than the input has.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import eqsat
from benchmarks.spellings import convert_text
from eqsat.ir.operation import walk
from eqsat.mlir import Document
from eqsat.support.errors import InputError

_SEPARATOR = re.compile(r"^// -----.*$", re.MULTILINE)
_DIALECTS = ("tensor.", "linalg.", "flow.tensor.")
_IGNORED_SUFFIXES = (".empty", ".dim", ".index", ".cast", ".yield")
_IREE_OPT_COMMAND = [
    str(Path(sys.executable).with_name("iree-opt")),
    "--canonicalize",
    "--cse",
    "--allow-unregistered-dialect",
]
_OPTIONS = eqsat.Options(cost="ops", allow_unregistered_dialect=True)


@dataclass(frozen=True)
class Comparison:
    name: str
    before: Counter[str]
    upstream: Counter[str]
    eqsat_ops: Counter[str]

    @property
    def is_behind(self) -> bool:
        return self.eqsat_ops.total() > self.upstream.total()


def count_tensor_ops(text: str) -> Counter[str]:
    names = (op.name for op in walk(Document(text, allow_unregistered=True).program))
    return Counter(name for name in names if name.startswith(_DIALECTS) and not name.endswith(_IGNORED_SUFFIXES))


def run_canonicalizer(cases: list[str]) -> list[str | None]:
    """Return iree-opt's output for each case, or None where it fails. A failing batch is bisected."""
    process = subprocess.run(
        [*_IREE_OPT_COMMAND, "--split-input-file"], input="\n// -----\n".join(cases), capture_output=True, text=True
    )
    if process.returncode == 0:
        return list(_SEPARATOR.split(process.stdout))
    half = len(cases) // 2
    return run_canonicalizer(cases[:half]) + run_canonicalizer(cases[half:]) if half else [None]


def _convert_for_iree(case: str) -> str:
    """A case that eqsat cannot read becomes an empty module, which is not counted."""
    try:
        return convert_text(case, 24)
    except InputError:
        return ""


def compare_file(file: Path) -> Iterator[Comparison]:
    """Yield a comparison for each case of `file` that iree-opt simplifies."""
    cases = [_convert_for_iree(case) for case in _SEPARATOR.split(file.read_text(encoding="utf-8"))]
    for index, (case, simplified) in enumerate(zip(cases, run_canonicalizer(cases), strict=True)):
        if simplified is None:
            continue
        before, upstream = count_tensor_ops(case), count_tensor_ops(simplified)
        if upstream.total() < before.total():
            yield Comparison(
                f"{file}:{index}", before, upstream, count_tensor_ops(eqsat.optimize(case, _OPTIONS).text())
            )


def format_summary(results: list[Comparison]) -> str:
    behind = [result for result in results if result.is_behind]
    ahead = sum(result.eqsat_ops.total() < result.upstream.total() for result in results)
    matched = len(results) - len(behind)
    lines = [f"{result.name}: {', '.join(sorted(result.eqsat_ops - result.upstream))}" for result in behind]
    lines.append(f"iree-opt simplifies {len(results)} cases")
    lines.append(f"eqsat leaves no more ops in {matched} ({matched / len(results):.1%}), and fewer in {ahead}")
    lines.append(
        f"ops: {sum(result.before.total() for result in results)} before, "
        f"{sum(result.upstream.total() for result in results)} after iree-opt, "
        f"{sum(result.eqsat_ops.total() for result in results)} after eqsat"
    )
    return "\n".join(lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "directory", type=Path, help="searched recursively for .mlir files, which are split at `// -----`"
    )
    directory = parser.parse_args().directory
    results = [result for file in sorted(directory.rglob("*.mlir")) for result in compare_file(file)]
    if not results:
        sys.exit(f"error: {directory} holds no case that iree-opt simplifies")
    print(format_summary(results))


if __name__ == "__main__":
    main()
