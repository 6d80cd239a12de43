"""The memref and bufferization dialects."""

from eqsat.dialects.definition import Effects, OpDefinition, ViewKind, register_op

register_op(("memref.alloc", "memref.alloca", "bufferization.clone"), OpDefinition(effects=Effects.ALLOCATE))
register_op("memref.realloc", OpDefinition(effects=Effects.REALLOCATE))
register_op(
    ("memref.cast", "memref.memory_space_cast", "memref.assume_alignment"),
    OpDefinition(effects=Effects.NO_ACCESS, view=ViewKind.CAST),
)
register_op(
    ("memref.expand_shape", "memref.collapse_shape", "memref.reinterpret_cast", "memref.transpose"),
    OpDefinition(effects=Effects.NO_ACCESS, view=ViewKind.RESHAPE),
)
register_op("memref.reshape", OpDefinition(view=ViewKind.RESHAPE))  # It reads its shape operand.
register_op("memref.subview", OpDefinition(effects=Effects.NO_ACCESS, view=ViewKind.SLICE))
register_op("memref.view", OpDefinition(effects=Effects.NO_ACCESS, view=ViewKind.BITCAST))
register_op(
    ("bufferization.alloc_tensor", "bufferization.dealloc_tensor", "bufferization.to_buffer"),
    OpDefinition(effects=Effects.NO_ACCESS),
)
register_op("bufferization.materialize_in_destination", OpDefinition(destination_index=1))
