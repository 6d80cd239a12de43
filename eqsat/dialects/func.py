"""Functions and globals: the func and ml_program dialects, and IREE's util dialect."""

from eqsat.dialects.definition import Effects, OpDefinition, register_op

register_op(("func.func", "util.func"), OpDefinition(is_function=True))
register_op(("func.call", "util.call"), OpDefinition(is_call=True))
register_op(("func.return", "util.return"), OpDefinition(effects=Effects.NO_ACCESS, is_return=True))
register_op(
    ("ml_program.global_load", "ml_program.global_load_graph", "util.global.load"),
    OpDefinition(effects=Effects.LOAD_GLOBAL),
)
register_op(
    ("ml_program.global_store", "ml_program.global_store_graph", "util.global.store"),
    OpDefinition(effects=Effects.STORE_GLOBAL),
)
