"""The generator's random decisions, as a choice sequence like that of Hypothesis.

Each decision consumes one byte, and 0 gives the simplest outcome. A program can thus be replayed, mutated and shrunk.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

_MAX_RARE_PROBABILITY = 0.3
_TOPIC_WEIGHT = 8

type Label = Hashable
"""Names a decision of the generator. It should be unique within its scope."""


class Decision(NamedTuple):
    site: Hashable
    """The label, qualified by the enclosing scope."""
    byte: int
    outcome_count: int
    topic: Hashable = None


class ChoiceSequence:
    def __init__(self, get_byte: Callable[[Hashable], int], *, disable_rare_choices: bool = False) -> None:
        """`get_byte` supplies the byte for a site. `choice_bytes` replays the decisions, whatever the flag was."""
        self._get_byte, self._disable_rare_choices = get_byte, disable_rare_choices
        self._scope: Hashable = None
        self.decisions: list[Decision] = []

    @classmethod
    def from_bytes(cls, prefix: bytes, random: Random, *, disable_rare_choices: bool = False) -> ChoiceSequence:
        """Return a sequence that takes its bytes from `prefix`, and then from `random`."""
        remaining = iter(prefix)
        return cls(lambda _: next(remaining, random.getrandbits(8)), disable_rare_choices=disable_rare_choices)

    @property
    def choice_bytes(self) -> bytes:
        return bytes(decision.byte for decision in self.decisions)

    @contextmanager
    def enter_scope(self, scope: Hashable) -> Iterator[None]:
        """Qualify labels with `scope`, in place of the enclosing one."""
        outer_scope, self._scope = self._scope, scope
        try:
            yield
        finally:
            self._scope = outer_scope

    def choose_index(self, label: Label, count: int) -> int:
        site = self._scope, label
        byte = self._get_byte(site)
        self.decisions.append(Decision(site, byte, count))
        return byte * count >> 8

    def choose_int(self, label: Label, minimum: int, maximum: int) -> int:
        return minimum + self.choose_index(label, maximum - minimum + 1)

    def choose_bool(self, label: Label, probability: float, topic: Hashable = None) -> bool:
        site = self._scope, label
        is_disabled = self._disable_rare_choices and probability <= _MAX_RARE_PROBABILITY
        result = not is_disabled and self._get_byte(site) >= 256 * (1 - probability)
        self.decisions.append(Decision(site, 255 if result else 0, 2 if 0 < probability < 1 else 1, topic))
        return result

    def choose[T](self, label: Label, options: Sequence[T]) -> T:
        return options[self.choose_index(label, len(options))]

    def choose_recent[T](self, label: Label, options: Sequence[T]) -> T:
        """Return one of `options`, with a bias towards the last."""
        return self.choose(label, options) if self.choose_bool((label, "any"), 0.55) else options[-1]

    def choose_distinct(self, label: Label, bound: int, count: int) -> list[int]:
        """Return `count` distinct numbers below `bound`, in random order."""
        remaining = list(range(bound))
        return [remaining.pop(self.choose_index(label, len(remaining))) for _ in range(count)]

    def choose_permutation(self, label: Label, length: int) -> list[int]:
        """Return a permutation of `range(length)`, with a bias towards the identity."""
        if self.choose_bool((label, "any"), 0.55):
            return self.choose_distinct(label, length, length)
        return list(range(length))


class ChoiceMutator:
    """Changes a few decisions of an earlier program, so that the new one may violate just one guard of a rule.

    Each site replays its own decisions, so a mutation that adds or removes decisions does not shift those elsewhere.
    """

    def __init__(self, random: Random, topics: Collection[Hashable] = ()) -> None:
        """Decisions about `topics` are mutated most often."""
        self._random, self._topics = random, topics
        self._attempt_counts: Counter[Hashable] = Counter()
        self._reward_counts: Counter[Hashable] = Counter()
        self._last_sites: list[Hashable] = []

    def mutate(self, original: ChoiceSequence) -> ChoiceSequence:
        random = self._random
        decisions_by_site: dict[Hashable, list[Decision]] = defaultdict(list)
        for decision in original.decisions:
            decisions_by_site[decision.site].append(decision)
        weights = {
            site: self._compute_weight(decisions[0])
            for site, decisions in decisions_by_site.items()
            if any(decision.outcome_count > 1 for decision in decisions)
        }
        self._last_sites = random.choices(list(weights), list(weights.values()), k=random.choice((1, 1, 2, 2, 3, 6)))
        self._attempt_counts.update(self._last_sites)
        for site in self._last_sites:
            decisions = decisions_by_site[site]
            index = random.choice([index for index, decision in enumerate(decisions) if decision.outcome_count > 1])
            decisions[index] = _change_outcome(decisions[index], random)
        remaining = {site: iter(decisions) for site, decisions in decisions_by_site.items()}

        def get_byte(site: Hashable) -> int:
            decision = next(remaining[site], None) if site in remaining else None
            return decision.byte if decision else random.getrandbits(8)

        return ChoiceSequence(get_byte)

    def reward_last_mutation(self) -> None:
        """Record that the last mutation hit the target, and its original did not."""
        self._reward_counts.update(self._last_sites)

    def _compute_weight(self, decision: Decision) -> float:
        """Favour the sites that have been mutated least, have been rewarded, or belong to one of the topics."""
        priority = 1 + self._reward_counts[decision.site] + (_TOPIC_WEIGHT if decision.topic in self._topics else 0)
        return (priority / (1 + self._attempt_counts[decision.site])) ** 2


def _change_outcome(decision: Decision, random: Random) -> Decision:
    count = decision.outcome_count
    outcome = ((decision.byte * count >> 8) + random.randrange(1, count)) % count
    return decision._replace(byte=255 * outcome // (count - 1))
