"""Generates a function top-down: given a result type, it chooses an op and recursively generates the operands.

The builder tracks the run-time size of every tensor and the value of every index, so the function is valid on the
inputs that its argument attributes describe. It often reuses values, slices and layouts, since most rules match only if
two of them are equal.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.concrete_types import (
    INDEX,
    VECTOR,
    ConcreteType,
    GeneratedValue,
    format_list,
    format_typed_values,
    format_types,
)
from eqsat.fuzz.generate.profile import GeneratorProfile
from eqsat.fuzz.inputs import SIZES, VALUE
from eqsat.fuzz.patterns import ANY, Pattern

type OpGenerator = Callable[..., GeneratedValue | None]
"""Takes the builder, a result type, and a pattern for each field after the type.

Returns None if it cannot produce that type.
"""

OP_GENERATORS: dict[str, OpGenerator] = {}
_TENSOR_CONSTRUCTORS: list[str] = []
_SCALAR_CONSTRUCTORS: list[str] = []
_MAX_OP_ATTEMPTS = 4
_POLYMORPHIC_CONSTRUCTORS = ("Op1", "Op2", "Op3", "If", "Exit", "Carried", "Cast")


def register_generator(constructor: str, *, tensors: int = 0, scalars: int = 0) -> Callable[[OpGenerator], OpGenerator]:
    """Register the generator of a schema constructor.

    `tensors` and `scalars` are its weights in a random choice of op.
    """

    def register(generator: OpGenerator) -> OpGenerator:
        def generate_in_scope(builder: Builder, type_: ConcreteType, *patterns: Pattern) -> GeneratedValue | None:
            with builder.choices.enter_scope((constructor, bool(patterns))):
                return generator(builder, type_, *patterns)

        OP_GENERATORS[constructor] = generate_in_scope
        _TENSOR_CONSTRUCTORS.extend([constructor] * tensors)
        _SCALAR_CONSTRUCTORS.extend([constructor] * scalars)
        return generator

    return register


def adapt_to_pattern(type_: ConcreteType, pattern: Pattern) -> ConcreteType:
    """Return `type_`, made static if `pattern` requires an op that has only static results."""
    is_static = pattern.head in ("Reshape", "Constant", "SplatConstant", "FromElements")
    return type_.with_dynamic(False) if is_static and any(type_.dynamic) else type_


@dataclass
class Scope:
    """A block that is being generated."""

    is_dead: bool = False
    """Whether the block never runs, so that its sizes and offsets may be invalid."""
    lines: list[str] = field(default_factory=list)
    values: list[GeneratedValue] = field(default_factory=list)
    carried: list[GeneratedValue] = field(default_factory=list)
    layouts: list[Any] = field(default_factory=list)
    """Slices, tilings and other parameters that later ops may reuse."""

    def __str__(self) -> str:
        return "\n".join(self.lines)


class Builder(GeneratorProfile):
    def __init__(
        self, choices: ChoiceSequence, keywords: frozenset[str], edge_cases: frozenset[EdgeCase], fuel: int
    ) -> None:
        super().__init__(choices, keywords, edge_cases)
        self.fuel = fuel
        """The number of further ops that may be added beyond those of the patterns."""
        self.miss_count = 0
        """The number of patterns that could not be instantiated."""
        self.is_malformed = False
        self.arguments: list[GeneratedValue] = []
        self.scopes = [Scope()]
        self.callees: list[str] = []
        """The text of the functions and globals that the function uses."""
        self.numbers = count()
        self._bindings: dict[Pattern, GeneratedValue] = {}
        self._active_patterns: set[Pattern] = set()
        self.names: dict[Pattern, str] = {}
        """The op name that each pattern variable for a name is bound to."""

    def sample_invalid_sizes(self, probability: float = 0.15) -> bool:
        """Decide whether to use invalid sizes, which is allowed only in dead code."""
        return self.scopes[-1].is_dead and self.sample_edge_case(EdgeCase.DEAD_CODE, probability, 0.5)

    def sample_tensor_type(self, element: str | None = None) -> ConcreteType:
        candidates = [
            value.type
            for value in self.list_visible_values()
            if value.type.is_tensor and element in (None, value.type.element)
        ]
        if candidates and not self.choices.choose_bool("new_tensor_type", 0.3):
            return self.choices.choose_recent("reused_tensor_type", candidates)
        type_ = ConcreteType(element or self.sample_element(), True, encoding=self._encoding)
        for _ in range(self.choices.choose("rank", (1, 1, 1, 2, 2, 2, 2, 2, 0, 3, 3, 4, 4, 5))):
            type_ = type_.with_shape([*type_.dimensions, self.sample_dimension(None if self.can_grow(type_) else 1)])
        return type_

    def reuse_type(
        self, pattern: Pattern, accepts: Callable[[ConcreteType], object], probability: float = 0.5
    ) -> ConcreteType | None:
        """With `probability`, return the type of a visible tensor that `accepts` allows, so that ops share it."""
        bound = self._bindings.get(pattern)
        if bound and bound.type.is_tensor and accepts(bound.type):
            return bound.type
        candidates = [
            value.type for value in self.list_visible_values() if value.type.is_tensor and accepts(value.type)
        ]
        return (
            self.choices.choose_recent("existing_type", candidates)
            if candidates and not self.choices.choose_bool("skip_existing_type", 1 - probability)
            else None
        )

    def reuse_layout[T](self, layout_class: type[T], accepts: Callable[[T], object]) -> T | None:
        candidates = [layout for layout in self.list_layouts(layout_class) if accepts(layout)]
        return (
            self.choices.choose_recent("existing_layout", candidates)
            if candidates and not self.choices.choose_bool("skip_existing_layout", 0.35)
            else None
        )

    def list_layouts[T](self, layout_class: type[T]) -> list[T]:
        return [layout for scope in self.scopes for layout in scope.layouts if isinstance(layout, layout_class)]

    def record_layout[T](self, layout: T) -> T:
        self.scopes[-1].layouts.append(layout)
        return layout

    def list_visible_values(self) -> list[GeneratedValue]:
        """Return the values in scope, except unranked tensors and memrefs, which few ops take."""
        return [
            value
            for scope in self.scopes
            for value in scope.values
            if not (value.type.is_unranked or value.type.memref)
        ]

    def hide_value(self, value: GeneratedValue) -> None:
        """Keep later ops from using `value`."""
        for scope in self.scopes:
            scope.values = [other for other in scope.values if other != value]

    def create_value(self, type_: ConcreteType, pattern: Pattern = ANY) -> GeneratedValue:
        """Return a value of `type_` that matches `pattern` if possible.

        A pattern that is already bound keeps its value.
        """
        bound = self._bindings.get(pattern)
        if bound and bound in self.list_visible_values() and not self.choices.choose_bool("ignore_binding", 0.04):
            if bound.type == type_:
                return bound
            self.miss_count += 1
        if any(type_.dynamic) and self.sample_invalid_sizes():
            type_ = type_.with_larger_sizes()
        result = self.instantiate(type_, pattern)
        if result is None and pattern.head in OP_GENERATORS:
            self.miss_count += 1
        result = result or self._create_unconstrained_value(type_)
        if pattern is not ANY:
            self._bindings.setdefault(pattern, result)
        return result

    def instantiate(self, type_: ConcreteType, pattern: Pattern) -> GeneratedValue | None:
        """Generate the op that `pattern` names, with a result of `type_`. Return None if that is impossible."""
        is_rare = type_.is_unranked or type_ == VECTOR
        if (
            pattern.head not in (_POLYMORPHIC_CONSTRUCTORS if is_rare else OP_GENERATORS)
            or pattern in self._active_patterns
        ):
            return None
        self._active_patterns.add(pattern)
        result = OP_GENERATORS[str(pattern.head)](self, type_, *pattern.fields)
        self._active_patterns.remove(pattern)
        if result:
            self._bindings.setdefault(pattern, result)
        return result

    def expand_list_pattern(self, count: int, pattern: Pattern, prefix_length: int | None = None) -> list[Pattern]:
        """Return a pattern for each of `count` list entries.

        The members of `pattern` go among the first `prefix_length`.
        """
        patterns = [*pattern.fields, *[ANY] * count][:count]
        prefix_length = count if prefix_length is None else prefix_length
        indices = [*self.choices.choose_permutation("member_order", prefix_length), *range(prefix_length, count)]
        for (index_pattern, member), index in zip(pattern.members, indices, strict=False):
            required_index = index_pattern.literal
            if isinstance(required_index, int) and -1 <= required_index < count:
                patterns[required_index] = member
            else:
                patterns[index] = member
        return patterns

    def create_values(self, types: Sequence[ConcreteType], pattern: Pattern) -> list[GeneratedValue]:
        return list(map(self.create_value, types, self.expand_list_pattern(len(types), pattern), strict=False))

    def _create_unconstrained_value(self, type_: ConcreteType) -> GeneratedValue:
        candidates = [value for value in self.list_visible_values() if value.type == type_]
        if candidates and not self.choices.choose_bool("new_value", 0.5):
            return self.choices.choose_recent("reused_value", candidates)
        if type_.is_unranked or type_ == VECTOR:
            return self.create_random_op(type_)
        if len(self.scopes) > 1 and self.choices.choose_bool("outer_value", 0.25):
            with self.enter_parent_scope():
                return self._create_unconstrained_value(type_)
        if any(type_.dynamic) and self.choices.choose_bool("cast_argument", 0.7 if self._has_inferable_sizes else 0.1):
            return self.emit_cast(self.add_argument(type_.with_dynamic(False)), type_)
        if self.fuel > 0 and self.choices.choose_bool("new_op", 0.8 if type_.is_tensor else 0.3):
            return self.create_random_op(type_)
        if self.choices.choose_bool("leaf_op", 0.3 if type_.is_tensor else 0.5):
            leaves = (
                ("Empty", "Empty", "Fill", "Fill", "Constant", "SplatConstant") if type_.is_tensor else ("Constant",)
            )
            if result := OP_GENERATORS[self.choices.choose("leaf_constructor", leaves)](self, type_):
                return result
        return self.add_argument(type_)

    def create_random_op(self, type_: ConcreteType) -> GeneratedValue:
        """Return the result of a new random op, or an argument if no op produces `type_`."""
        if type_.is_unranked:
            return self.emit_cast(
                self.create_value(
                    type_.with_dynamic(self.choices.choose_bool("unranked_source_dynamic", 0.5))._replace(
                        is_unranked=False
                    )
                ),
                type_,
            )
        self.fuel -= 1
        for _ in range(0 if type_ == VECTOR else _MAX_OP_ATTEMPTS):
            if result := OP_GENERATORS[
                self.choices.choose("constructor", _TENSOR_CONSTRUCTORS if type_.is_tensor else _SCALAR_CONSTRUCTORS)
            ](self, type_):
                return result
        return self.add_argument(type_)

    def add_argument(self, type_: ConcreteType, number: int | None = None) -> GeneratedValue:
        result = GeneratedValue(self.create_name(), type_, None if number is None else (number, number))
        self.arguments.append(result)
        self.scopes[0].values.append(result)
        return result

    def emit_constant(self, number: int, type_: ConcreteType = INDEX) -> GeneratedValue:
        literal = ("false", "true")[number & 1] if type_.element == "i1" else f"{number} : {type_}"
        return self.emit(f"arith.constant {literal}", type_, (number, number))

    def create_number(self, number: int, type_: ConcreteType = INDEX) -> GeneratedValue:
        """Return a value that equals `number` at run time, whether or not the analyses can prove it."""
        if self.scopes[-1].is_dead and type_ == INDEX and self.choices.choose_bool("invalid_number", 0.45):
            invalid_number = self.choices.choose("invalid_number_value", (-2, -3, -2, -1, 9, 0))
            return (
                self.add_argument(type_, invalid_number)
                if self.choices.choose_bool("invalid_number_argument", 0.25)
                else self.emit_constant(invalid_number)
            )
        candidates = [
            value for value in self.list_visible_values() if value.type == type_ and value.bounds == (number, number)
        ]
        if candidates and not self.choices.choose_bool("new_number", 0.35):
            return self.choices.choose_recent("reused_number", candidates)
        axes = [
            (value, axis)
            for value in self.list_visible_values()
            for axis, size in enumerate(value.type.shape)
            if size == number
        ]
        if axes and type_ == INDEX and self.choices.choose_bool("number_from_dim", 0.4):
            return self.emit_dim(*self.choices.choose_recent("dim_source", axes))
        if type_ == INDEX and self.choices.choose_bool("computed_number", 0.08):
            addend = self.choices.choose_int("addend", 0, 2)
            name, remainder = self.choices.choose("number_op", (("addi", number - addend), ("subi", number + addend)))
            return self.emit(
                f"arith.{name} {self.create_number(remainder)}, {self.emit_constant(addend)} : index",
                type_,
                (number, number),
            )
        return (
            self.add_argument(type_, number)
            if self.choices.choose_bool("number_argument", self._argument_probability)
            else self.emit_constant(number, type_)
        )

    def sample_offset(self, maximum: int) -> int | GeneratedValue:
        """Return an offset from 0 to `maximum`, which may be an induction variable."""
        induction_variables = [
            value
            for value in self.list_visible_values()
            if value.type == INDEX and value.bounds and 0 <= value.bounds[0] < value.bounds[1] <= maximum
        ]
        if induction_variables and self.choices.choose_bool("induction_offset", 0.6):
            return self.choices.choose_recent("induction_variable", induction_variables)
        return self.choices.choose("offset_extreme", (0, maximum, self.choices.choose_int("offset", 0, maximum)))

    def to_operand(self, entry: int | GeneratedValue) -> GeneratedValue:
        return self.create_number(entry) if isinstance(entry, int) else entry

    def vary_entry(self, entry: int | GeneratedValue) -> int | GeneratedValue:
        """Return `entry`, or sometimes an equal SSA value, for a mixed static and dynamic list."""
        return (
            self.to_operand(entry)
            if self.choices.choose_bool("dynamic_entry", 0.08 + self.dynamic_probability / 3)
            else entry
        )

    def create_sizes(self, type_: ConcreteType, like: GeneratedValue | None = None) -> list[int | GeneratedValue]:
        """Return the sizes of `type_`. The dynamic ones are often `tensor.dim` ops on `like`, if it has them."""
        source_dimensions = (
            like.type.dimensions if like and not self.choices.choose_bool("independent_sizes", 0.4) else []
        )

        def create_size(size: int) -> GeneratedValue:
            return (
                self.emit_dim(like, source_dimensions.index((size, True)))
                if like and (size, True) in source_dimensions
                else self.create_number(size)
            )

        return [create_size(size) if is_dynamic else size for size, is_dynamic in type_.dimensions]

    def format_dynamic_sizes(self, type_: ConcreteType) -> str:
        return format_list(size for size in self.create_sizes(type_) if isinstance(size, GeneratedValue))

    def emit_dim(self, source: GeneratedValue, axis: int) -> GeneratedValue:
        size = source.type.shape[axis]
        return self.emit(f"tensor.dim {source}, {self.emit_constant(axis)} : {source.type}", INDEX, (size, size))

    def emit_cast(self, source: GeneratedValue, type_: ConcreteType) -> GeneratedValue:
        return self.emit(f"tensor.cast {source} : {source.type} to {type_}", type_)

    def create_name(self) -> str:
        return f"%v{next(self.numbers)}"

    def emit(self, text: str, type_: ConcreteType, bounds: tuple[int, int] | None = None) -> GeneratedValue:
        result = GeneratedValue(self.create_name(), type_, bounds)
        self.scopes[-1].lines.append(f"{result} = {text}")
        self.scopes[-1].values.append(result)
        return result

    def emit_multi_result(self, text: str, types: Sequence[ConcreteType]) -> list[GeneratedValue]:
        results = [GeneratedValue(self.create_name(), type_) for type_ in types]
        self.scopes[-1].lines.append(f"{format_list(results)} = {text}")
        self.scopes[-1].values += results
        return results

    def emit_line(self, line: str) -> None:
        self.scopes[-1].lines.append(line)

    @contextmanager
    def enter_region(self, arguments: Sequence[GeneratedValue] = (), *, is_dead: bool = False) -> Iterator[Scope]:
        self.scopes.append(Scope(is_dead or self.scopes[-1].is_dead, values=list(arguments)))
        yield self.scopes[-1]
        self.scopes.pop()

    @contextmanager
    def enter_parent_scope(self) -> Iterator[None]:
        """Emit ops before the op whose region is being generated."""
        inner = self.scopes.pop()
        yield
        self.scopes.append(inner)

    def create_callee(self, fuel: int) -> Builder:
        callee = Builder(self.choices, self.keywords, self.edge_cases, fuel)
        callee.numbers, callee.dynamic_probability = self.numbers, self.dynamic_probability
        return callee

    def define_callee(self, callee: Builder, name: str, results: list[GeneratedValue]) -> None:
        self.callees.append(callee.format_function(f"private {name}", results, public=False))
        self.is_malformed |= callee.is_malformed

    def pass_argument(self, parameter: GeneratedValue) -> GeneratedValue:
        """Return a value on which the callee that has `parameter` is valid."""
        return (
            self.create_number(parameter.bounds[0], parameter.type)
            if parameter.bounds
            else self.create_value(parameter.type)
        )

    def format_function(self, header: str, results: list[GeneratedValue], *, public: bool) -> str:
        arguments = (
            f"{argument}: {argument.type}{self._format_argument_attributes(argument) if public else ''}"
            for argument in self.arguments
        )
        signature = f"func.func {header}({format_list(arguments)}) -> ({format_types(results)})"
        return "\n".join(
            [*self.callees, f"{signature} {{", str(self.scopes[0]), f"return {format_typed_values(results)}", "}"]
        )

    def _format_argument_attributes(self, argument: GeneratedValue) -> str:
        attributes = [f"{VALUE} = {argument.bounds[0]}"] if argument.bounds else []
        if any(argument.type.dynamic):
            attributes.append(f"{SIZES} = array<i64: {format_list(argument.type.shape)}>")
        if argument.type.is_tensor and self.choices.choose_bool("donated_argument", 0.4):
            attributes.append("bufferization.writable = true")
        return f" {{{format_list(attributes)}}}" if attributes else ""
