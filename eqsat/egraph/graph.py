"""The e-graph of one program: loading it, applying rules one step at a time, and reading it back."""

from collections.abc import Iterable, Sequence
from functools import partial

from eqsat.dialects.enodes import ENode, InternTables
from eqsat.egraph.encoding import Term, TermEncoder, ValueRef
from eqsat.egraph.engine import Engine
from eqsat.egraph.kernel_requests import evaluate_request
from eqsat.egraph.snapshot import AUXILIARY_CONSTRUCTORS, EClassNumbering, Snapshot
from eqsat.egraph.term_builder import TermBuilder
from eqsat.kernels.kernel import Kernel
from eqsat.rewrite.rule import REQUESTS

_ACTIVE_KERNEL_RELATIONS = ("favoured", "promising")
_EXHAUSTIVE_MODE = Term("small-graph", ())


class EGraph:
    def __init__(self, engine: Engine, tables: InternTables) -> None:
        self.engine = engine
        self.request_count = 0
        """The number of kernel transforms that rules have requested."""
        self._tables = tables
        self._encoder = TermEncoder()
        self._numbering = EClassNumbering()
        self._active_kernels: dict[Kernel, None] = {}
        self._extracted_kernels: set[Kernel] = set()
        self._subsumed_enodes: set[ENode] = set()
        self._value_constructors = [
            name
            for name, (_, sort) in engine.library.constructors.items()
            if sort == "Value" and name not in AUXILIARY_CONSTRUCTORS
        ]

    @property
    def kernels(self) -> list[Kernel]:
        return list(self._encoder.kernels)

    def load(self, enodes: Sequence[ENode], facts: Iterable[Term]) -> None:
        """Add `enodes` and `facts`. In both, `ValueRef(i)` refers to `enodes[i]`."""
        self.add_facts([*(Term("union", (ValueRef(index), enode)) for index, enode in enumerate(enodes)), *facts])

    def add_facts(self, facts: Iterable[Term]) -> None:
        """Run `facts` as actions, and update the analyses."""
        actions = list(map(self._encoder.encode, facts))
        self.engine.add_actions(self._encoder.take_declarations() + actions)
        self.engine.run_analyses()

    def run_step(self, groups: Sequence[str]) -> bool:
        """Apply each rule of `groups` once, then update the analyses. Return whether the e-graph changed."""
        if not groups or not self.engine.run_step(groups):
            return False
        self.engine.run_analyses()
        self._evaluate_requests()
        return True

    def set_active_kernels(
        self, kernels: Iterable[Kernel], *, keep_others: bool = False, extracted: bool = True
    ) -> bool:
        """Let rules rewrite `kernels`, and no others unless `keep_others`. Return whether any fact changed.

        If `extracted` is true, an extraction has selected the kernels, which the relation `settled` records.
        """
        previous, self._active_kernels = self._active_kernels, dict.fromkeys(kernels)
        activated = [kernel for kernel in self._active_kernels if kernel not in previous]
        deactivated = [] if keep_others else [kernel for kernel in previous if kernel not in self._active_kernels]
        facts = []
        if extracted:
            facts += [
                Term("settled", (kernel,)) for kernel in self._active_kernels if kernel not in self._extracted_kernels
            ]
            self._extracted_kernels.update(self._active_kernels)
        for relation in _ACTIVE_KERNEL_RELATIONS:
            facts += [Term(relation, (kernel,)) for kernel in activated]
            facts += [Term("delete", (Term(relation, (kernel,)),)) for kernel in deactivated]
        self.add_facts(facts)
        return bool(facts)

    def enable_exhaustive_mode(self) -> None:
        """Make every kernel active, including those that rules create later."""
        self.add_facts([_EXHAUSTIVE_MODE])

    def disable_exhaustive_mode(self) -> None:
        """Make every kernel inactive."""
        facts = [Term(relation, (kernel,)) for kernel in self.kernels for relation in _ACTIVE_KERNEL_RELATIONS]
        self.add_facts(Term("delete", (fact,)) for fact in [_EXHAUSTIVE_MODE, *facts])
        self._active_kernels = {}

    def subsume_enodes(self, snapshot: Snapshot, enodes: Iterable[ENode], max_depth: int) -> int:
        """Hide `enodes` from rules, but not from extraction. The e-graph must not have changed since `snapshot`.

        Return the number of those that were skipped, because naming them takes a term deeper than `max_depth`.
        """
        builder = TermBuilder(snapshot, max_depth)
        new_enodes = [enode for enode in enodes if enode not in self._subsumed_enodes]
        self._subsumed_enodes.update(new_enodes)
        actions = [Term("subsume", (term,)) for term in map(builder.build_term, new_enodes) if term]
        self.add_facts(builder.definitions)
        self.add_facts(actions)
        return len(new_enodes) - len(actions)

    def count_nodes(self) -> int:
        sizes = self.engine.get_table_sizes()
        return sum(sizes[name] for name in self._value_constructors)

    def take_snapshot(self) -> Snapshot:
        return Snapshot(self.engine, self._encoder, self._tables, self._numbering)

    def _evaluate_requests(self) -> None:
        # The first run creates the requests, and the second lists the new ones.
        if not self.engine.execute(f"(run {REQUESTS} 2)")[0].report.updated:
            return
        requests = self.engine.read_terms("new-request", partial(self._encoder.decode, tables=self._tables))
        self.request_count += len(requests)
        self.add_facts(filter(None, (evaluate_request(self._tables, *request.fields) for request in requests)))
