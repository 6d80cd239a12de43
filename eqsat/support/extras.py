"""Optional dependencies."""

from importlib.util import find_spec

from eqsat.support.errors import ErrorCode, InputError


def require_extra(extra: str, purpose: str, file: str | None = None) -> None:
    """Raise `InputError` unless the package `extra`, which has an extra of the same name, is installed."""
    if find_spec(extra) is None:
        raise InputError(
            f"{purpose} needs the package {extra}; install it with `pip install {extra}`, "
            f'or with `pip install ".[{extra}]"` in a clone of eqsat',
            file,
            code=ErrorCode.MISSING_DEPENDENCY,
        )
