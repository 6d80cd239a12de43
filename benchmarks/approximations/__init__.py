"""Deriving and measuring the `math` functions of native code."""
