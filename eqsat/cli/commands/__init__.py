"""One module per command: a one-line docstring, `add_arguments(parser)` and `run(arguments) -> status`.

`--help` imports them all, so each imports MLIR, egglog and NumPy only inside `run`.
"""
