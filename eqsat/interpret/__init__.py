"""The reference interpreter, which defines the semantics of each op. It shares no logic with the rules."""

from eqsat.interpret.entry import Outcome, run
from eqsat.interpret.faults import Fault, LimitError, SizeMismatchError, UndefinedBehaviourError, UnsupportedError
from eqsat.interpret.memory import MemoryCounts
from eqsat.interpret.values import Array

__all__ = [
    "Array",
    "Fault",
    "LimitError",
    "MemoryCounts",
    "Outcome",
    "SizeMismatchError",
    "UndefinedBehaviourError",
    "UnsupportedError",
    "run",
]
