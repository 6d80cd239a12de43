"""Random search limits, which send a small program down the code paths of large ones."""

from dataclasses import fields, replace
from random import Random

from eqsat.support.errors import InputError
from eqsat.support.search_config import Budget, SearchConfig

type SearchOverrides = tuple[tuple[str, float], ...]
"""Names and values of fields of `SearchConfig`, or of the one field `unguided_nodes` of `Budget`."""

_BUDGET_FIELD = "unguided_nodes"
# A small value would disable a user's rule under test.
_USER_RULE_LIMITS = ("step_matches_per_node", "round_matches_per_node", "max_rule_bytes")
_FIELD_NAMES = (_BUDGET_FIELD, *(field.name for field in fields(SearchConfig) if field.name not in _USER_RULE_LIMITS))
_SMALL_VALUES = (0, 0, 0, 1, 1, 2, 4, 12)


def sample_search_overrides(random: Random) -> SearchOverrides:
    """Return small values for a random subset of the fields. As in swarm testing, the density varies too."""
    density = random.choice((0.1, 0.3, 0.9))
    overrides = []
    for name in _FIELD_NAMES:
        # A large program exceeds all of these at once.
        is_size_threshold = name == _BUDGET_FIELD or name.endswith("_threshold")
        if random.random() < (0.8 if is_size_threshold else density):
            overrides.append((name, random.choice(_SMALL_VALUES)))
    return tuple(overrides)


def apply_search_overrides(overrides: SearchOverrides, budget: Budget) -> tuple[SearchConfig, Budget]:
    """Return the default `SearchConfig` and `budget`, both with `overrides` applied."""
    for name, value in overrides:
        if name not in _FIELD_NAMES:
            raise InputError(f"{name!r} is not a search limit that a fuzz case can set")
        if name == _BUDGET_FIELD:
            budget = replace(budget, unguided_nodes=int(value))
    config_fields = {name: value for name, value in overrides if name != _BUDGET_FIELD}
    return SearchConfig(**config_fields), budget  # type: ignore[arg-type]
