"""TOSA."""

from typing import Any

from eqsat.frontend.importer import Importer, mark_unsigned_types, run_passes


def convert(module: Any) -> None:
    mark_unsigned_types(module)
    run_passes(module, "iree-tosa-input-transformation-pipeline")


IMPORTER = Importer(frozenset({"tosa"}), convert)
