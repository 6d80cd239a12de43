"""Transformations of whole programs."""
