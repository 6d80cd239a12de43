"""Cost models. A model maps one op, with its operand shapes and enclosing loops, to a number."""

from eqsat.cost.models import MODELS, CostModel
from eqsat.cost.site import Contents, Estimates, Site, ValueInfo

__all__ = ["MODELS", "Contents", "CostModel", "Estimates", "Site", "ValueInfo"]
