"""Programs as plain Python data. Every stage but `eqsat.mlir` sees MLIR through these classes."""
