"""Utilities with no knowledge of compilers."""
