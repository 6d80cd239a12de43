"""Runs an order: each pass is one or more rounds, and each round starts from the program of the one before."""

from dataclasses import replace

from eqsat.driver.observer import Observer
from eqsat.driver.order_syntax import Loop, Order, Pass, list_named_groups, parse_order
from eqsat.driver.rounds import RoundResult, run_round
from eqsat.driver.rule_groups import DECOMPOSE, JOINT, SUPPORT_GROUPS, list_tensor_groups
from eqsat.egraph.runner import StopReason
from eqsat.ir.operation import Op
from eqsat.rewrite.library import load_built_in_library
from eqsat.support.search_config import Budget, SearchConfig
from eqsat.transforms.context import CompileContext


def run_order(
    program: Op, order_text: str | None, context: CompileContext, observer: Observer | None = None
) -> list[RoundResult]:
    """Run the order `order_text`, by default all groups together. The last of at least one round has the result."""
    order = parse_order(JOINT if order_text is None else order_text, context.library)
    can_decompose = DECOMPOSE in context.library.groups
    if context.is_illegal_op and can_decompose and DECOMPOSE not in list_named_groups(order):
        order += (Pass(((DECOMPOSE,),)),)
    rounds = _run_stages(program, order, context, observer) or run_pass(program, Pass(((),)), context, observer)
    is_cut_short = rounds[-1].needs_another_round or any(result.saturation.stop_reason.is_limit for result in rounds)
    if can_decompose and is_cut_short:
        rounds += _eliminate_illegal_ops(rounds[-1], context, observer)
    return rounds


def run_pass(program: Op, stage: Pass, context: CompileContext, observer: Observer | None = None) -> list[RoundResult]:
    """Run rounds of `stage` until one exposes no new matches or reaches a limit."""
    phases = [
        [group for group in context.library.groups if group in step or group in SUPPORT_GROUPS] for step in stage.steps
    ]
    rounds = [run_round(program, phases, context, observer)]
    while rounds[-1].needs_another_round and not rounds[-1].saturation.stop_reason.is_limit:
        if context.limits.is_exceeded("max_rounds", len(rounds) + 1):
            break
        rounds.append(run_round(rounds[-1].program, phases, context, observer))
    return rounds


def _run_stages(program: Op, order: Order, context: CompileContext, observer: Observer | None) -> list[RoundResult]:
    rounds: list[RoundResult] = []
    for stage in order:
        if isinstance(stage, Loop):
            rounds += _run_loop(program, stage, context, observer)
        else:
            rounds += run_pass(program, stage, context, observer)
        if rounds:
            program = rounds[-1].program
            if rounds[-1].saturation.stop_reason is StopReason.TIMEOUT:
                break
    return rounds


def _run_loop(program: Op, loop: Loop, context: CompileContext, observer: Observer | None) -> list[RoundResult]:
    rounds: list[RoundResult] = []
    for _ in range(context.limits.config.max_order_repetitions):
        repetition = _run_stages(program, loop.body, context, observer)
        rounds += repetition
        if not repetition or repetition[-1].cost >= repetition[0].saturation.input_cost:
            return rounds
        program = repetition[-1].program
    context.limits.record("max_order_repetitions")
    return rounds


def _eliminate_illegal_ops(last: RoundResult, context: CompileContext, observer: Observer | None) -> list[RoundResult]:
    """Continue from `last` with the default limits, since the user's limits must not make legalization fail."""
    limits = replace(context.limits, config=SearchConfig())
    context = replace(context, budget=Budget(), limits=limits, extractor=None)
    built_in_groups = load_built_in_library().groups
    rounds: list[RoundResult] = []
    for groups in ((DECOMPOSE,), tuple(filter(built_in_groups.__contains__, list_tensor_groups(context.library)))):
        if last.has_illegal_ops:
            rounds += run_pass(last.program, Pass((groups,)), context, observer)
            last = rounds[-1]
    return rounds
