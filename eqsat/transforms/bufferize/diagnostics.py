"""The error for valid input that cannot be bufferized."""

from eqsat.ir.operation import Op
from eqsat.support.errors import ErrorCode, InputError


def create_bufferization_error(op: Op, message: str) -> InputError:
    return InputError(message, op.get_source_location(), code=ErrorCode.CANNOT_BUFFERIZE)
