"""The largest inputs that eqsat accepts. `SearchConfig` and `Budget` have the limits of the search."""

from eqsat.support.errors import ErrorCode, InputError

MAX_INPUT_BYTES = 2**32
MAX_OPS = 1_000_000
MAX_REGION_DEPTH = 100
"""IR traversals recurse on regions, and this depth fits Python's default recursion limit."""
MAX_BRACKET_DEPTH = 400
"""In MLIR text. MLIR's parser recurses on brackets, and crashes on a stack overflow."""
MAX_AFFINE_OPERATORS = 256
"""In one affine expression. A chain of this length fits Python's default recursion limit."""
MAX_TERM_DEPTH = 200
"""In a rule file."""


def check_input_size(size: int, name: str) -> None:
    """Raise `InputError` if `size`, the byte count of the input `name`, is above `MAX_INPUT_BYTES`."""
    if size > MAX_INPUT_BYTES:
        raise InputError(f"the input is over the limit of {MAX_INPUT_BYTES:,} bytes", name, code=ErrorCode.INPUT_LIMIT)
