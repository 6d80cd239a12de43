"""Bufferization: rules enumerate buffer forms, extraction selects a conflict-free set, and the result is a plan.

`eqsat.driver.bufferize` runs the stages, and `eqsat.transforms.memory` optimises the plan.
"""
