"""Which op names and property names MLIR knows."""

import re

from iree.compiler import ir

from eqsat.mlir.versions import NAMED_OP_KINDS


def is_misspelt_op(name: str) -> bool:
    """Return whether no op can be called `name`. Any name is possible in an unregistered dialect."""
    dialect, _, rest = name.partition(".")
    context = ir.Context()
    try:
        context.get_dialect_descriptor(dialect)
    except ValueError:
        return not (dialect and rest)
    return name not in NAMED_OP_KINDS and not context.is_registered_operation(name)


def has_property(op_name: str, key: str) -> bool:
    """Return whether MLIR's parser keeps `key` in the generic form's `<{...}>`. It drops an unknown key with no
    message.
    """
    if op_name in NAMED_OP_KINDS:
        return key == "operandSegmentSizes"
    if not ir.Context.current.is_registered_operation(op_name):
        return True
    # An op that is built with an attribute stores it as a property if it can, and always prints its native properties.
    probe = ir.Operation.create(op_name, attributes={key: ir.UnitAttr.get()}, loc=ir.Location.unknown(), ip=False)
    text = probe.operation.get_asm(print_generic_op_form=True, assume_verified=True)
    probe.operation.erase()
    is_discardable = not re.search(r"(?:\(\)|>) : \(\) -> \(\)$", text.rstrip())
    return not is_discardable or bool(re.search(rf"[{{ ]{re.escape(key)} = ", text))
