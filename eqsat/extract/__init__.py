"""Extraction: selecting one candidate for each e-class that the roots reach. Independent of MLIR and egglog."""
