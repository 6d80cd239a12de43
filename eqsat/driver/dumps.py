"""Exports the e-graph and the egglog commands of a run, for other tools."""

import json
from typing import Any

from eqsat.driver.observer import Observer
from eqsat.driver.rounds import RoundResult
from eqsat.egraph.engine import RuleStatistics, build_preamble
from eqsat.extract.problem import Selection
from eqsat.transforms.context import CompileContext
from eqsat.transforms.saturation.candidates import TensorCandidate
from eqsat.transforms.saturation.problem import TensorProblem


class Dumps(Observer):
    """Pass one to `optimize` as its `observer`, and call `egraph` or `egglog` afterwards."""

    needs_pruned_enodes = True

    def configure_context(self, context: CompileContext) -> CompileContext:
        self._library = context.library
        self._first_problem: TensorProblem | None = None
        self._command_logs: list[list[str]] = []
        return context

    def on_round_finished(self, result: RoundResult, selection: Selection) -> None:
        self._first_problem = self._first_problem or result.saturation.problem
        self._command_logs.append(result.statistics.commands)

    def on_strategies_enumerated(self, statistics: RuleStatistics) -> None:
        self._command_logs.append(statistics.commands)

    def egraph(self) -> str:
        """Return the e-graph of the first round as egraph-serialize JSON. A child is any node of its e-class."""
        problem = self._first_problem
        assert problem, "no round has finished"
        nodes, class_data = {}, {}
        for eclass, candidates in problem.problem.candidates.items():
            for index, candidate in enumerate(candidates):
                nodes[f"{eclass}.{index}"] = _serialize_candidate(problem, candidate)
            if candidates:
                class_data[str(eclass)] = {"type": str(candidates[0].payload.node.type or "statement")}
        roots = list(map(str, problem.problem.roots))
        return json.dumps({"nodes": nodes, "root_eclasses": roots, "class_data": class_data}, indent=1) + "\n"

    def egglog(self) -> str:
        """Return the rules, then the commands of each e-graph, including the results of its kernel transforms."""
        lines = [text for text, _ in build_preamble(self._library)]
        for number, commands in enumerate(self._command_logs, 1):
            lines += [f"\n; E-graph {number}", "(push)", *commands, "(print-size)", "(pop)"]
        return "\n".join(lines) + "\n"


def _serialize_candidate(problem: TensorProblem, candidate: TensorCandidate) -> dict[str, Any]:
    op_state = candidate.payload.op_state
    if candidate.eclass < 0:
        label = problem.get_skeleton_op(candidate.eclass).op.name
    elif op_state is None:
        label = candidate.payload.node.constructor
    elif op_state.kernel:
        label = f"{op_state.name} #{op_state.kernel.number}"
    else:
        label = f"{op_state.name} {op_state.attributes.get('value', '')}".rstrip()
    children = [f"{child}.0" for child in (op_state.operands if op_state else candidate.children)]
    return {"op": label, "children": children, "eclass": str(candidate.eclass), "cost": candidate.payload.cost}
