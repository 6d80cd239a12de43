"""Composition of the stages into whole compilations."""
