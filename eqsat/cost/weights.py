"""TOML cost models: the balanced model with other parameters, and with cost overrides for single ops."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from typing import Any

from eqsat.cost import traffic
from eqsat.cost.latency import Latency
from eqsat.cost.models import Balanced
from eqsat.cost.site import Estimates, Site, saturating_product
from eqsat.mlir.names import is_misspelt_op
from eqsat.rewrite.library import format_suggestion
from eqsat.support.errors import ErrorCode, InputError

_MAX_PARAMETER = 1e100


@dataclass(frozen=True)
class OpCost:
    """An entry of `[ops]`. Elements and bytes are those of the results, or of the last operand if there are none."""

    per_run: float = 0.0
    per_element: float = 0.0
    per_byte: float = 0.0

    def compute_execution_cost(self, site: Site) -> float:
        outputs = site.results or site.operands[-1:]
        return self.per_run + sum(self.per_element * value.elements + self.per_byte * value.bytes for value in outputs)


@dataclass(frozen=True)
class _WeightedLatency(Latency):
    cycle_weight: float = 1.0

    def estimate_cycles(self, site: Site) -> float:
        return self.cycle_weight * super().estimate_cycles(site)


@dataclass(frozen=True)
class WeightedModel:
    base: Balanced
    op_costs: Mapping[str, OpCost]
    estimates: Estimates

    @property
    def peak_byte_factor(self) -> float:
        return self.base.peak_byte_factor

    @property
    def max_peak_growth(self) -> float:
        return self.base.max_peak_growth

    @property
    def vectorization_premium(self) -> float:
        return self.base.vectorization_premium

    def cost(self, site: Site) -> float:
        override = self.op_costs.get(site.name)
        op_cost = site.runs * override.compute_execution_cost(site) if override else self.base.cost(site)
        payload_ops = site.kernel.steps if site.kernel else ()
        payload_costs = [self.op_costs[op.name] for op in payload_ops if op.name in self.op_costs]
        body_cost = sum(_count_body_executions(site) * (cost.per_run + cost.per_element) for cost in payload_costs)
        return op_cost + site.runs * body_cost


def _count_body_executions(site: Site) -> float:
    if site.kernel and traffic.is_structured(site):
        return saturating_product(site.kernel.get_trip_counts([operand.shape for operand in site.operands]))
    return sum(result.elements for result in site.results)


def parse_weights(text: str, file: str) -> WeightedModel:
    """Return the cost model in the TOML `text`, or raise an `InputError` that names `file`."""
    try:
        tables = _check_table(tomllib.loads(text), "the file", ["weights", "machine", "estimates", "ops"])
        weights = _check_parameters(tables.get("weights", {}), "weights", ["cycle", *_list_parameters(Balanced)])
        machine = _check_parameters(tables.get("machine", {}), "machine", _list_parameters(Latency))
        estimates = _check_parameters(tables.get("estimates", {}), "estimates", _list_parameters(Estimates))
        for name, value in machine.items():
            if value < 1 / _MAX_PARAMETER and not name.endswith("_cycles"):
                raise ValueError(f"machine.{name} must be greater than 0, got {value!r}")
        for name, value in estimates.items():
            if not isinstance(value, int) or value < 1:
                raise ValueError(f"estimates.{name} must be a positive integer, got {value!r}")
        op_costs = dict(_parse_op_costs(_check_table(tables.get("ops", {}), "[ops]"), ""))
    except ValueError as error:
        raise InputError(str(error), file, code=ErrorCode.INVALID_COST_MODEL) from None
    except RecursionError:
        raise InputError("tables or arrays are nested too deeply", file, code=ErrorCode.INVALID_COST_MODEL) from None
    latency = _WeightedLatency(**machine, cycle_weight=weights.pop("cycle", 1.0))
    return WeightedModel(Balanced(latency, **weights), op_costs, Estimates(**estimates))


def _list_parameters(model_class: type) -> list[str]:
    return [field.name for field in fields(model_class) if isinstance(field.default, int | float)]


def _check_table(value: object, table_name: str, allowed_keys: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{table_name} must be a table, got {value!r}")
    for key in value:
        if allowed_keys is not None and key not in allowed_keys:
            hint = format_suggestion(key, allowed_keys) or f"; its keys are {', '.join(allowed_keys)}"
            raise ValueError(f"{table_name} has no key {key!r}{hint}")
    return value


def _check_parameters(value: object, table_name: str, allowed_keys: list[str]) -> dict[str, Any]:
    table = _check_table(value, f"[{table_name}]", allowed_keys)
    return {key: _check_number(number, f"{table_name}.{key}") for key, number in table.items()}


def _check_number(value: object, key: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
        raise ValueError(f"{key} must be a finite, non-negative number, got {value!r}")
    if value > _MAX_PARAMETER:
        raise ValueError(f"{key} exceeds {_MAX_PARAMETER:g}, so sums could overflow; use --forbid to exclude an op")
    return value


def _parse_op_costs(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, OpCost]]:
    """TOML reads `tensor.pad = 1` as a nested table, and `"tensor.pad" = 1` as one key. Both name an op."""
    for key, value in table.items():
        op_name = prefix + key
        is_cost = not isinstance(value, dict) or any(nested_key.startswith("per_") for nested_key in value)
        if not is_cost and value:
            yield from _parse_op_costs(value, f"{op_name}.")
        elif is_misspelt_op(op_name):
            raise ValueError(f"[ops] names the unknown op {op_name!r}")
        elif isinstance(value, dict):
            yield op_name, OpCost(**_check_parameters(value, f"ops.{op_name}", _list_parameters(OpCost)))
        else:
            yield op_name, OpCost(_check_number(value, f"ops.{op_name}"))
