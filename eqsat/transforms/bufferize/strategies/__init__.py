"""Buffer strategies: the Python side of the buffer forms that rules offer.

To add a form, declare its constructor and a rule in `rules/bufferize/`, and register a class with the same name.
"""

from eqsat.transforms.bufferize.strategies import insertions, region_edges, tensors  # noqa: F401
from eqsat.transforms.bufferize.strategies.base import BufferStrategy, create_strategy, register_strategy

__all__ = ["BufferStrategy", "create_strategy", "register_strategy"]
