"""The sampling distributions of one program, as in swarm testing. A rule's keywords and edge cases bias them."""

from collections.abc import Sequence

from eqsat.check.probes import BOUNDARY_SIZES
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.concrete_types import BIT_WIDTHS, ConcreteType

_MAX_ELEMENTS = 300
# Sizes are sampled around each number in the rule that is at most this large.
_MAX_THRESHOLD = 16
_MAX_LONG_SIZE = 300
_SIZES: tuple[tuple[int, ...], ...] = ((2, 3), (2, 2, 4), (4,), (1, 2, 3, 4, 6), (1, 1, 2), (2, 3, 5), (0, 1, 2, 3))
_ELEMENTS = ("f32",) * 5 + ("i32",) * 5 + tuple(BIT_WIDTHS)


class GeneratorProfile:
    def __init__(self, choices: ChoiceSequence, keywords: frozenset[str], edge_cases: frozenset[EdgeCase]) -> None:
        self.choices, self.keywords, self.edge_cases = choices, keywords, edge_cases
        self.dynamic_probability = 0.0
        if self.choose_name(("static", "dynamic")) == "dynamic":
            self.dynamic_probability = choices.choose("dynamic_probability", (0.3, 0.5, 1.0))
        if EdgeCase.SIZES in edge_cases:
            self.dynamic_probability = 1.0
        self._argument_probability = choices.choose("argument_probability", (0.0, 0.0, 0.5, 0.5, 0.9))
        """The probability that a number is an argument and not a constant."""
        self._has_inferable_sizes = "more-static-type" in keywords and choices.choose_bool("inferable_sizes", 0.6)
        """Whether the shape analysis can infer most dynamic sizes."""
        if self._has_inferable_sizes:
            self._argument_probability = 0.0
        self._element = "i32" if EdgeCase.TRAPS in edge_cases else self.choose_name(_ELEMENTS)
        self._sizes = choices.choose("sizes", _SIZES)
        if "whole-tiles" in keywords and choices.choose_bool("tileable_sizes", 0.6):
            self._sizes = (4, 4, 2, 8, 6)
        if EdgeCase.MAPS in edge_cases and choices.choose_bool("equal_sizes", 0.5):
            self._sizes = (choices.choose("equal_size", (2, 4)),)  # With equal sizes, the types do not reveal the map.
        if EdgeCase.STRIDES in edge_cases:
            self._sizes = (3, 4, 5, 8)
        thresholds = sorted(
            int(keyword) for keyword in keywords if keyword.isdecimal() and 5 < int(keyword) <= _MAX_THRESHOLD
        )
        if thresholds and choices.choose_bool("threshold_sizes", 0.7):
            threshold = choices.choose("threshold", thresholds)
            self._sizes = (
                2,
                2 * threshold,
                2 * threshold,
                choices.choose("threshold_size", (3, threshold, 2 * threshold + 1)),
            )
        self._long_sizes: Sequence[int] = ()
        self._long_size_budget = 0
        numbers = sorted(
            int(keyword)
            for keyword in keywords
            if keyword.isdecimal() and _MAX_THRESHOLD < int(keyword) < _MAX_LONG_SIZE
        )
        if numbers and choices.choose_bool("long_rule_sizes", 0.4):
            self.allow_long_sizes([number + step for number in numbers for step in (1, 0, -1)], _MAX_LONG_SIZE)
        elif choices.choose_bool("long_boundary_sizes", 0.04):
            self.allow_long_sizes(BOUNDARY_SIZES, _MAX_LONG_SIZE)
        self._encoding = '"blocked"' if choices.choose_bool("encoding", 0.1) else ""

    def allow_long_sizes(self, sizes: Sequence[int], max_product: int) -> None:
        """Take the next sizes mostly from `sizes`, as long as their product stays within `max_product`."""
        self._long_sizes, self._long_size_budget = sizes, max_product

    def sample_edge_case(self, edge_case: EdgeCase, base_probability: float, raised_probability: float = 0.35) -> bool:
        """Decide whether to generate `edge_case` here. The probability is never 0, so that a mutation can force it."""
        probability = raised_probability if edge_case in self.edge_cases else base_probability
        return self.choices.choose_bool(
            (edge_case, base_probability, raised_probability), max(1 / 256, probability), topic=edge_case
        )

    def choose_name(self, names: Sequence[str]) -> str:
        """Return one of `names`, usually one that the rule mentions."""
        mentioned = [name for name in names if name in self.keywords]
        is_preferred = mentioned and not self.choices.choose_bool(("ignore_keywords", names[0]), 0.3)
        return self.choices.choose(("name", names[0]), mentioned if is_preferred else names)

    def sample_element(self) -> str:
        return self.choose_name(_ELEMENTS) if self.choices.choose_bool("other_element", 0.15) else self._element

    def sample_size(self) -> int:
        long_sizes = [size for size in self._long_sizes if size <= self._long_size_budget]
        if long_sizes and self.choices.choose_bool("use_long_size", 0.6):
            size = self.choices.choose("long_size", long_sizes)
            self._long_size_budget //= size
            return size
        if self.sample_edge_case(EdgeCase.ZERO, 0):
            return 0
        return (
            self.choices.choose("size", self._sizes)
            if not self.choices.choose_bool("unusual_size", 0.12)
            else self.choices.choose("unusual_size_value", (1, 1, 5, 0))
        )

    def sample_dimension(self, size: int | None = None) -> tuple[int, bool]:
        return self.sample_size() if size is None else size, self.sample_edge_case(
            EdgeCase.DYNAMIC_SIZES, self.dynamic_probability, self.dynamic_probability or 0.35
        )

    @staticmethod
    def can_grow(type_: ConcreteType) -> bool:
        return type_.count < _MAX_ELEMENTS

    def vary_dynamic(self, type_: ConcreteType, probability: float = 0.25) -> ConcreteType:
        """Return `type_`, or with `probability` a type with the same sizes and other dynamic dimensions."""
        if not type_.rank or not self.sample_edge_case(
            EdgeCase.DYNAMIC_SIZES, probability if self.dynamic_probability else 0.02, 0.45
        ):
            return type_
        axis = self.choices.choose_index("flipped_axis", type_.rank)
        flipped = type_.with_size(axis, type_.shape[axis], not type_.dynamic[axis])
        return self.choices.choose("flip_all_axes", (flipped, flipped, type_.with_dynamic(not any(type_.dynamic))))

    def vary_encoding(self, type_: ConcreteType) -> ConcreteType:
        """Return `type_`, or rarely another encoding of it. That is likelier if the rule matches `Tensor`."""
        changes = type_.is_tensor and self.sample_edge_case(
            EdgeCase.ENCODING, 0.08 if "Tensor" in self.keywords else 0.01
        )
        return type_._replace(encoding="" if type_.encoding else '"other"') if changes else type_

    def vary_type(self, type_: ConcreteType) -> ConcreteType:
        """Return `type_`, or sometimes another type for the same elements."""
        return self.vary_encoding(self.vary_dynamic(type_, 0.15))
