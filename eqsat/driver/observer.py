"""Callbacks at the stages of a run, for `eqsat explain` and for dumps."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from eqsat.driver.rounds import RoundResult
    from eqsat.egraph.engine import RuleStatistics
    from eqsat.extract.problem import Selection
    from eqsat.transforms.bufferize.function_state import FunctionState
    from eqsat.transforms.bufferize.selection import StrategySelectionProblem
    from eqsat.transforms.context import CompileContext
    from eqsat.transforms.saturation.saturate import SaturationResult


class Observer:
    """Every method does nothing by default. Pass an instance of a subclass to `optimize`."""

    needs_pruned_enodes = False
    """If true, each round ends with one more extraction, so that its problem includes the pruned e-nodes."""

    def configure_context(self, context: CompileContext) -> CompileContext:
        """Called before the first round. The run uses the returned context."""
        return context

    def on_saturated(self, saturation: SaturationResult) -> None:
        """Called while the e-graph of a round still exists."""

    def on_round_finished(self, result: RoundResult, selection: Selection) -> None:
        """Called with the final `selection` of a round."""

    def on_strategies_enumerated(self, statistics: RuleStatistics) -> None:
        """Called after the rules have enumerated the buffer forms."""

    def on_strategies_selected(
        self, function: FunctionState, problem: StrategySelectionProblem, selection: Selection
    ) -> None:
        """Called with the selected buffer forms, while `function` is still on tensors."""
