"""The run time, compile time and peak memory of `eqsat.compile` beside those of other compilers."""
