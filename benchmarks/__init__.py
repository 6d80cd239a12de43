"""Measurements of eqsat. They run from a checkout and are no part of the installed package."""
