"""Computes the cost and the memory use of existing IR, without optimising it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace

from eqsat.cost.footprint import BufferSizes, Footprint, compute_footprint
from eqsat.driver.bufferize import bufferize
from eqsat.driver.pass_manager import run_order
from eqsat.driver.rounds import run_round
from eqsat.driver.rule_groups import DECOMPOSE, JOINT
from eqsat.extract.problem import Extraction, Problem
from eqsat.ir.operation import Op, clone_op
from eqsat.options import Options
from eqsat.report import LazyMetrics
from eqsat.support.errors import InputError
from eqsat.support.search_config import Budget, SearchConfig
from eqsat.transforms.context import SIZE_GROUPS, CompileContext


def compute_program_cost(program: Op, context: CompileContext) -> float:
    """Only the rules that derive sizes run, since costs depend on them."""
    context.cost_cache.buffer_shapes = BufferSizes(program, context.cost_cache.estimates).allocation_shapes
    return run_round(program, [SIZE_GROUPS], replace(context, extractor=None)).saturation.input_cost


@dataclass(frozen=True)
class CostEvaluator:
    """Evaluates programs of one document, and does not modify them."""

    options: Options
    create_context: Callable[[Options], CompileContext]

    def compute_cost(self, program: Op) -> float:
        return compute_program_cost(program, self._create_default_context())

    def compute_footprint(self, program: Op) -> Footprint:
        return compute_footprint(program, self._create_default_context().cost_cache.estimates)

    def create_metrics(self, source: Op, bufferized: Op, final: Op) -> LazyMetrics:
        """`final` is `bufferized`, or its form with generated loops, which adds scratch buffers and hides copies."""

        def compute_memory() -> Footprint:
            if final is bufferized:
                return self.compute_footprint(bufferized)
            return replace(self.compute_footprint(final), copied=self.compute_footprint(bufferized).copied)

        return LazyMetrics(
            lambda: self.compute_cost(self.bufferize_program(source, all_copy=True)),
            lambda: self.compute_cost(bufferized),
            compute_memory,
        )

    def bufferize_program(self, program: Op, *, all_copy: bool = False) -> Op:
        """Return `program` on memrefs, after as few tensor rewrites as possible.

        If `all_copy` is true, every op writes into a new buffer, and no buffer is reused.
        """
        context = self._create_default_context(bufferize=True)
        buffer_context = replace(context, extractor=_extract_fallback if all_copy else None)
        options = replace(self.options, bufferize=True, forbid=())

        def bufferize_tensors(tensor_program: Op, options: Options) -> Op:
            return bufferize(tensor_program, buffer_context, options, reuse=not all_copy).program

        # Each attempt fails if some op has no buffer form yet.
        with suppress(InputError):
            return bufferize_tensors(clone_op(program, {}), replace(options, allow_unknown_ops=False))
        with suppress(InputError):
            return bufferize_tensors(run_order(program, DECOMPOSE, context)[-1].program, options)
        return bufferize_tensors(run_order(program, JOINT, context)[-1].program, options)

    def _create_default_context(self, *, bufferize: bool = False) -> CompileContext:
        """Reset the options that restrict the search, so that the figures do not depend on them."""
        options = replace(self.options, bufferize=bufferize, extractor="greedy", forbid=(), without=())
        return self.create_context(replace(options, budget=Budget(), search=SearchConfig()))


def _extract_fallback(problem: Problem) -> Extraction:
    selection = problem.select_reachable({candidate.eclass: candidate for candidate in problem.fallback_selection})
    return Extraction(selection, problem.compute_cost(selection))
