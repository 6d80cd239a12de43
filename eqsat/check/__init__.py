"""Differential testing: run two programs on the same sampled inputs, and check that one refines the other."""

from eqsat.check.refinement import check, check_programs, measure
from eqsat.check.verdict import Status, Verdict

__all__ = ["Status", "Verdict", "check", "check_programs", "measure"]
