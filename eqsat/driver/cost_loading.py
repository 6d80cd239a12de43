"""Resolves `Options.cost`: the name of a built-in model, a TOML file, a Python file or an object."""

import sys
import traceback
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from numbers import Real
from pathlib import Path

from eqsat.cost.models import MODELS, CostModel
from eqsat.cost.site import Estimates, Site
from eqsat.cost.weights import WeightedModel, parse_weights
from eqsat.options import Options
from eqsat.rewrite.library import format_suggestion
from eqsat.support.errors import ErrorCode, InputError, SourceLocation

_create_model_error = partial(InputError, code=ErrorCode.INVALID_COST_MODEL)


def load_model(cost: str | Path | CostModel) -> CostModel:
    """Return the model that `cost` names. A model that is already loaded is returned unchanged."""
    if not isinstance(cost, str | Path):
        is_loaded = type(cost) in (_UserModel, WeightedModel, *MODELS.values())
        return cost if is_loaded else _wrap_user_model(cost, "the cost model")
    if isinstance(cost, str) and cost in MODELS:
        return MODELS[cost]()
    path = Path(cost)
    if not path.exists():
        hint = format_suggestion(str(cost), list(MODELS)) or f"; the built-in models are {', '.join(MODELS)}"
        raise _create_model_error(f"there is no cost model or file named {str(cost)!r}{hint}")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise _create_model_error("a cost file must be UTF-8 text", cost) from None
    except OSError as error:
        raise _create_model_error(str(error.strerror), cost) from None
    return _load_python_model(text, str(cost)) if path.suffix.lower() == ".py" else parse_weights(text, str(cost))


def resolve_estimates(model: CostModel, options: Options) -> Estimates:
    """Return the estimates of `model`, or the defaults, overridden by those that `options` sets."""
    settings = {"dynamic_size": options.dynamic_size, "trip_count": options.trip_count}
    overrides = {name: value for name, value in settings.items() if value is not None}
    estimates = replace(getattr(model, "estimates", Estimates()), **overrides)
    for name, value in vars(estimates).items():
        if not isinstance(value, int) or value < 1:
            raise InputError(f"{name} must be a positive integer, got {value!r}", code=ErrorCode.INVALID_OPTION)
    return estimates


@dataclass(frozen=True)
class _UserModel:
    """Wraps a user's cost function, and reports its exceptions as `InputError`."""

    function: Callable[[Site], object]
    estimates: Estimates
    name: str

    def cost(self, site: Site) -> float:
        try:
            cost = self.function(site)
            # `CostCache` rejects a value that is not a number.
            return float(cost) if isinstance(cost, Real | Decimal) else cost  # type: ignore[return-value]
        except Exception as error:
            raise _convert_exception(error, f"{self.name} failed on {site.name}") from error


def _wrap_user_model(model: object, name: str) -> _UserModel:
    function, estimates = getattr(model, "cost", None), getattr(model, "estimates", Estimates())
    if not callable(function) or isinstance(model, type):
        raise _create_model_error(f"{name} must be an object with a method cost(site), got {model!r}")
    if not isinstance(estimates, Estimates):
        raise _create_model_error(f"the estimates of {name} must be an eqsat.cost.Estimates, got {estimates!r}")
    return _UserModel(function, estimates, name)


def _load_python_model(text: str, file: str) -> CostModel:
    """Execute `text` as a module, and return its `model`. Without one, the module itself is the model."""
    module = types.ModuleType(f"eqsat_cost_model_{Path(file).stem}")
    module.__file__ = file
    sys.modules[module.__name__] = module  # `dataclass` looks up the module of its class.
    try:
        exec(compile(text, file, "exec", dont_inherit=True), vars(module))
    except SyntaxError as error:
        raise _create_model_error(error.msg, SourceLocation(error.filename or file, error.lineno or 1)) from None
    except (Exception, SystemExit) as error:
        raise _convert_exception(error, "failed to load the cost model") from error
    if not hasattr(module, "model") and not callable(getattr(module, "cost", None)):
        raise _create_model_error("a Python cost model must define a function cost(site) or an object `model`", file)
    return _wrap_user_model(getattr(module, "model", module), f"the model in {file}")


def _convert_exception(error: BaseException, summary: str) -> InputError:
    """Locate `error` at the innermost frame in the user's file, which is the first other file of the traceback."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename != __file__]
    user_frames = [frame for frame in frames if frame.filename == frames[0].filename]
    location = SourceLocation(user_frames[-1].filename, user_frames[-1].lineno) if user_frames else None
    return _create_model_error(f"{summary}: {type(error).__name__}: {error}", location)
