"""The vector dialect."""

from eqsat.dialects.definition import DialectDefinition, OpDefinition, register_dialect, register_op

register_dialect("vector.", DialectDefinition(is_generated=True))
register_op("vector.transfer_write", OpDefinition(destination_index=1))
