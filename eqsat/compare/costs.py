"""Compares cost models: extracts a program under each model, and evaluates every program under every model."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from eqsat import mlir
from eqsat.check import Status, check_programs
from eqsat.cost.footprint import Footprint
from eqsat.cost.models import MODELS, CostModel
from eqsat.driver.cost_loading import load_model
from eqsat.driver.evaluate import CostEvaluator
from eqsat.driver.pipeline import create_evaluator, optimize
from eqsat.egraph.runner import StopReason
from eqsat.frontend import ModelSource, read_document
from eqsat.interpret import MemoryCounts
from eqsat.interpret.functions import collect_functions, is_public
from eqsat.ir.operation import Op
from eqsat.ir.traversal import walk_outside_payloads
from eqsat.mlir import Document, Printing
from eqsat.options import Options
from eqsat.support.errors import EqsatError, ErrorCode, InputError

INPUT_LABEL = "input"

type ModelSpec = str | Path | CostModel


@dataclass(frozen=True)
class PricedProgram:
    name: str
    """The model under which it was extracted, or "input". With `bufferize`, the input is in its all-copy form."""
    text: str = field(repr=False)
    costs: dict[str, float]
    """Its cost under each model."""
    memory: Footprint | None
    """A program on tensors is bufferized for this, without further rewrites. None if that fails."""
    measured: MemoryCounts | None
    """With `measure`, the interpreter's maximum counts over the sampled inputs."""
    same_as: str | None
    """The name of the first earlier program with the same text."""
    stop_reason: StopReason | None
    notes: tuple[str, ...]
    """Why `memory` or `measured` is None."""


@dataclass(frozen=True)
class Difference:
    op: str
    """The op's name and types, and for a `linalg.generic` its payload ops and indexing maps."""
    counts: dict[str, int]
    """The number of such ops in each program."""


@dataclass(frozen=True)
class CostComparison:
    name: str
    models: tuple[str, ...]
    programs: tuple[PricedProgram, ...]
    """The input, followed by the result under each model."""
    differences: tuple[Difference, ...]
    """The ops whose count differs between the results."""


def compare_costs(
    source: ModelSource,
    models: Sequence[ModelSpec] | Mapping[str, ModelSpec] = tuple(MODELS),
    options: Options | None = None,
    *,
    name: str = "<input>",
    measure: bool = False,
) -> CostComparison:
    """Optimise `source` with each of `models` as `options.cost`. The keys of a mapping name the models.

    If `measure` is true, also run each result in the interpreter and count its allocations and copies.
    With `options.target`, no loops are generated, since the models price structured ops.
    """
    options = options or Options()
    options_by_model = {label: replace(options, cost=model) for label, model in load_models(models).items()}
    input_document = read_document(source, options, name)
    programs: list[PricedProgram] = []
    op_counts: dict[str, Counter[str]] = {}
    for label, run_options in {INPUT_LABEL: next(iter(options_by_model.values())), **options_by_model}.items():
        if label == INPUT_LABEL:
            program = input_document.program
            if run_options.bufferize:
                program = create_evaluator(input_document, run_options).bufferize_program(program, all_copy=True)
            module, stop_reason = input_document.write(program), None
        else:
            result = optimize(source, run_options, name=name, keep_structured_ops=True)
            module, stop_reason = result.module, result.report.stop_reason
        document, text = Document(module, name), mlir.to_text(module, Printing())
        duplicate = next((earlier for earlier in programs if earlier.text == text), None)
        costs = duplicate.costs if duplicate else _compute_costs(document, options_by_model)
        evaluator = create_evaluator(document, run_options)
        memory, measured, notes = _evaluate_memory(document.program, evaluator, input_document if measure else None)
        same_as = duplicate.name if duplicate else None
        programs.append(PricedProgram(label, text, costs, memory, measured, same_as, stop_reason, notes))
        op_counts[label] = Counter(map(_describe_op, walk_outside_payloads(document.program)))
    return CostComparison(name, tuple(options_by_model), tuple(programs), _find_differences(op_counts))


def load_models(models: Sequence[ModelSpec] | Mapping[str, ModelSpec]) -> dict[str, CostModel]:
    """Return the loaded `models` by name. The name of a file is its stem, and that of an object is its class name."""
    if isinstance(models, str | Path):
        models = [models]
    if not models or (isinstance(models, Mapping) and INPUT_LABEL in models):
        message = f"a comparison needs at least one cost model, and none may be named {INPUT_LABEL!r}"
        raise InputError(message, code=ErrorCode.INVALID_OPTION)
    if isinstance(models, Mapping):
        return {label: load_model(model) for label, model in models.items()}
    loaded_models: dict[str, CostModel] = {}
    for model in models:
        stem = Path(model).stem if isinstance(model, str | Path) else type(model).__name__
        loaded_models[create_unique_name(stem, [INPUT_LABEL, *loaded_models])] = load_model(model)
    return loaded_models


def create_unique_name(stem: str, used_names: Sequence[str]) -> str:
    """Return `stem`, with a numeric suffix if it is in `used_names`. Case is ignored, as by some file systems."""
    candidates = (stem, *(f"{stem}-{number}" for number in range(2, len(used_names) + 2)))
    return next(name for name in candidates if name.casefold() not in map(str.casefold, used_names))


def _compute_costs(document: Document, options_by_model: Mapping[str, Options]) -> dict[str, float]:
    return {
        label: create_evaluator(document, options).compute_cost(document.program)
        for label, options in options_by_model.items()
    }


def _evaluate_memory(
    program: Op, evaluator: CostEvaluator, reference: Document | None
) -> tuple[Footprint | None, MemoryCounts | None, tuple[str, ...]]:
    """Return the fields `memory`, `measured` and `notes`. `program` is run only if there is a `reference`."""
    try:
        bufferized = program if evaluator.options.bufferize else evaluator.bufferize_program(program)
    except InputError as error:
        return None, None, (f"no memory figures: {error}",)
    footprint = evaluator.compute_footprint(bufferized)
    if reference is None:
        return footprint, None, ()
    # The inputs are sampled for the reference, so that every result runs on the same ones.
    entries = [name for name, (function, _) in collect_functions(reference.program).items() if is_public(function)]
    verdicts = [check_programs(reference.program, bufferized, entry=entry) for entry in entries]
    for verdict in verdicts:
        if verdict.status is Status.DIFFERS:
            message = f"a result differs from the input: {verdict}"
            raise EqsatError(message, reference.name, code=ErrorCode.RESULT_MISMATCH)
        if not verdict:
            return footprint, None, (f"not measured: {verdict}",)
    measured = MemoryCounts(
        allocations=sum(verdict.memory.allocations for verdict in verdicts),
        allocated=sum(verdict.memory.allocated for verdict in verdicts),
        peak=max((verdict.memory.peak for verdict in verdicts), default=0),
        copied=sum(verdict.memory.copied for verdict in verdicts),
    )
    return footprint, measured, ()


def _find_differences(op_counts: Mapping[str, Counter[str]]) -> tuple[Difference, ...]:
    result_counts = [counts for label, counts in op_counts.items() if label != INPUT_LABEL]
    return tuple(
        Difference(op, {label: counts[op] for label, counts in op_counts.items()})
        for op in sorted(set[str]().union(*result_counts))
        if len({counts[op] for counts in result_counts}) > 1
    )


def _describe_op(op: Op) -> str:
    words = [op.name, ", ".join(str(value.type) for value in op.results or op.operands[-1:])]
    if op.name == "linalg.generic" and op.maps:
        words.append(f"{{{' '.join(nested.name.rpartition('.')[2] for nested in op.body.ops[:-1])}}}")
        words += (f"({','.join(map(str, indexing_map.results))})" for indexing_map in op.maps)
    return " ".join(filter(None, words))
