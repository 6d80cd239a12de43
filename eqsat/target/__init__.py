"""Descriptions of the CPUs that schedules and native code are made for."""

from eqsat.target.cpu import DEFAULT_TARGET, HOST, TARGET_NAMES, Target, resolve_target

__all__ = ["DEFAULT_TARGET", "HOST", "TARGET_NAMES", "Target", "resolve_target"]
