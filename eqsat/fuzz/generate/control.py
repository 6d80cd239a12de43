"""Branches, loops and calls."""

from eqsat.fuzz.generate.builder import Builder, register_generator
from eqsat.fuzz.generate.concrete_types import (
    BOOL,
    INDEX,
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
    format_types,
)
from eqsat.fuzz.patterns import ANY, Pattern

_MAX_DEPTH = 4


def _sample_result_types(builder: Builder, type_: ConcreteType) -> list[ConcreteType]:
    """Return the result types of an op with regions. The first is `type_`."""
    others = (type_, type_, builder.sample_tensor_type(), type_.scalar)
    return [
        type_,
        *(
            builder.choices.choose("extra_result_type", others)
            for _ in range(builder.choices.choose("extra_result_count", (0, 0, 1, 1, 2)))
        ),
    ]


def _create_yielded_value(builder: Builder, type_: ConcreteType, pattern: Pattern = ANY) -> GeneratedValue:
    """Return a value for a region to yield, usually one that the region computes."""
    if (
        pattern.head is None
        and builder.fuel > -2
        and builder.choices.choose_bool("compute_yielded_value", 0.6 if pattern is ANY else 0.25)
    ):
        return builder.create_random_op(type_)
    return builder.create_value(type_, pattern)


@register_generator("If", tensors=5, scalars=1)
def _generate_if(
    builder: Builder,
    type_: ConcreteType,
    _: Pattern = ANY,
    condition_pattern: Pattern = ANY,
    then: Pattern = ANY,
    otherwise: Pattern = ANY,
) -> GeneratedValue | None:
    if len(builder.scopes) >= _MAX_DEPTH:
        return None
    choices, types = builder.choices, _sample_result_types(builder, type_)
    taken = (
        choices.choose_index("taken_arm", 2)
        if condition_pattern.head is None and choices.choose_bool("known_condition", 0.55)
        else None
    )
    condition = (
        builder.create_value(BOOL, condition_pattern) if taken is None else builder.create_number(1 - taken, BOOL)
    )
    if then is otherwise is not ANY:
        builder.create_value(type_, then)
    arms = []
    for arm_index, pattern in enumerate((then, otherwise)):
        is_dead = taken not in (None, arm_index)
        with builder.enter_region(is_dead=is_dead) as arm:
            arm_type = type_
            if is_dead and any(type_.dynamic) and choices.choose_bool("invalid_arm_sizes", 0.7):
                arm_type = type_.with_larger_sizes()
            yielded = [
                _create_yielded_value(builder, arm_type, pattern),
                *(_create_yielded_value(builder, result_type) for result_type in types[1:]),
            ]
            builder.emit_line(f"scf.yield {format_typed_values(yielded)}")
        arms.append(arm)
    return builder.emit_multi_result(
        f"scf.if {condition} -> ({format_list(types)}) {{\n{arms[0]}\n}} else {{\n{arms[1]}\n}}", types
    )[0]


def _create_arm(builder: Builder, types: list[ConcreteType], *, is_dead: bool = False) -> str:
    with builder.enter_region(is_dead=is_dead) as arm:
        builder.emit_line(
            f"scf.yield {format_typed_values([_create_yielded_value(builder, result_type) for result_type in types])}"
        )
    return f"{{\n{arm}\n}}"


@register_generator("scf.index_switch")
def _generate_switch(builder: Builder, type_: ConcreteType) -> GeneratedValue | None:
    if len(builder.scopes) >= _MAX_DEPTH:
        return None
    choices, types = builder.choices, _sample_result_types(builder, type_)
    cases, taken = (
        choices.choose_distinct("cases", 3, choices.choose_int("case_count", 0, 2)),
        choices.choose_index("selector", 3),
    )
    selector = builder.create_number(taken)
    arms = [f"case {case} {_create_arm(builder, types, is_dead=case != taken)}" for case in cases]
    arms.append(f"default {_create_arm(builder, types, is_dead=taken in cases)}")
    return builder.emit_multi_result(f"scf.index_switch {selector} -> {format_list(types)}\n{' '.join(arms)}", types)[0]


@register_generator("scf.execute_region")
def _generate_execute_region(builder: Builder, type_: ConcreteType) -> GeneratedValue | None:
    if len(builder.scopes) >= _MAX_DEPTH:
        return None
    types = _sample_result_types(builder, type_)
    return builder.emit_multi_result(
        f"scf.execute_region -> ({format_list(types)}) {_create_arm(builder, types)}", types
    )[0]


def _create_next_values(
    builder: Builder, carried: list[GeneratedValue], first_pattern: Pattern
) -> list[GeneratedValue]:
    builder.scopes[-1].carried = carried
    next_values = [
        _create_yielded_value(builder, argument.type, ANY if index else first_pattern)
        for index, argument in enumerate(carried)
    ]
    if (
        len(carried) > 1
        and carried[0].type == carried[1].type
        and builder.choices.choose_bool("permute_iter_args", 0.35)
    ):
        next_values[:2] = builder.choices.choose(
            "iter_arg_permutation", ([next_values[1], next_values[0]], [carried[1], next_values[0]])
        )
    return next_values


@register_generator("Exit", tensors=6, scalars=1)
def _generate_for(builder: Builder, type_: ConcreteType, *fields: Pattern) -> GeneratedValue | None:
    if len(builder.scopes) >= _MAX_DEPTH:
        return None
    choices, types = builder.choices, _sample_result_types(builder, type_)
    initial_pattern, yielded_pattern = fields[2:] or (ANY, ANY)
    trip_count, lower, step = (
        choices.choose("trip_count", (2, 2, 3, 1, 1, 0)),
        choices.choose("lower_bound", (0, 0, 0, 1)),
        choices.choose("step", (1, 1, 1, 2)),
    )
    upper = lower + trip_count * step - choices.choose_index("upper_bound_slack", step)
    create_bound = builder.create_number if choices.choose_bool("dynamic_bounds", 0.4) else builder.emit_constant
    create_step = builder.emit_constant if builder.scopes[-1].is_dead else create_bound
    bounds = f"{create_bound(lower)} to {create_bound(upper)} step {create_step(step)}"
    may_shrink = any(type_.dynamic) and type_.count and not type_.is_unranked and yielded_pattern.head is None
    shrinking_axis = (
        type_.dynamic.index(True) if may_shrink and choices.choose_bool("shrinking_iter_arg", 0.3) else None
    )
    initial_type = (
        type_
        if shrinking_axis is None
        else type_.with_size(shrinking_axis, type_.shape[shrinking_axis] + trip_count, True)
    )
    initial = [builder.create_value(initial_type, initial_pattern), *map(builder.create_value, types[1:])]
    induction = GeneratedValue(builder.create_name(), INDEX, (lower, lower + max(0, trip_count - 1) * step))
    carried = [GeneratedValue(builder.create_name(), result_type) for result_type in types]
    # The rest of the body cannot use a value whose sizes change.
    invariant_shaped = carried if shrinking_axis is None else carried[1:]
    with builder.enter_region([induction, *reversed(invariant_shaped)], is_dead=not trip_count) as body:
        yielded = [] if shrinking_axis is None else [_drop_first_slice(builder, carried[0], shrinking_axis)]
        yielded += _create_next_values(builder, invariant_shaped, yielded_pattern if shrinking_axis is None else ANY)
        builder.emit_line(f"scf.yield {format_typed_values(yielded)}")
    bindings = _format_bindings(carried, initial)
    text = f"scf.for {induction} = {bounds} iter_args({bindings}) -> ({format_list(types)}) {{\n{body}\n}}"
    return builder.emit_multi_result(text, types)[0]


def _format_bindings(arguments: list[GeneratedValue], values: list[GeneratedValue]) -> str:
    return format_list(f"{argument} = {value}" for argument, value in zip(arguments, values, strict=True))


def _drop_first_slice(builder: Builder, source: GeneratedValue, axis: int) -> GeneratedValue:
    """Return `source` without its first slice along `axis`."""
    type_, sizes = source.type, builder.create_sizes(source.type)
    length = builder.emit(f"tensor.dim {source}, {builder.emit_constant(axis)} : {type_}", INDEX)
    sizes[axis] = builder.emit(f"arith.subi {length}, {builder.emit_constant(1)} : index", INDEX)
    slice_text = f"{[int(index == axis) for index in range(type_.rank)]} [{format_list(sizes)}] {[1] * type_.rank}"
    shorter = builder.emit(f"tensor.extract_slice {source}{slice_text} : {type_} to {type_}", type_)
    builder.scopes[-1].values.remove(shorter)
    return shorter


@register_generator("Carried")
def _generate_iter_arg(builder: Builder, type_: ConcreteType, *_: Pattern) -> GeneratedValue | None:
    candidates = [argument for scope in builder.scopes for argument in scope.carried if argument.type == type_]
    return candidates[0] if candidates else _generate_for(builder, type_)


@register_generator("Within")
@register_generator("Anchored")
def _generate_outer_value(
    builder: Builder, type_: ConcreteType, _: Pattern = ANY, source: Pattern = ANY
) -> GeneratedValue | None:
    if len(builder.scopes) == 1:
        return None
    with builder.enter_parent_scope():
        result = builder.create_value(type_, source)
        if not type_.rank or any(type_.dynamic) or builder.choices.choose_bool("skip_cast", 0.3):
            return result
        # Only a value with dynamic sizes gets a `Within` node inside a region.
        result = builder.emit_cast(result, type_.with_dynamic())
    return builder.emit_cast(result, type_)


@register_generator("cf.assert", tensors=1)
def _generate_assert(builder: Builder, type_: ConcreteType, condition_pattern: Pattern = ANY) -> GeneratedValue:
    condition = (
        builder.create_number(1, BOOL)
        if condition_pattern.head is None and not builder.choices.choose_bool("arbitrary_condition", 0.3)
        else builder.create_value(BOOL, condition_pattern)
    )
    builder.emit_line(f'cf.assert {condition}, "holds"')
    return builder.create_value(type_)


@register_generator("argument")
def _generate_argument(builder: Builder, type_: ConcreteType) -> GeneratedValue:
    return builder.add_argument(type_)


@register_generator("scf.while", tensors=2)
def _generate_while(builder: Builder, type_: ConcreteType) -> GeneratedValue | None:
    if len(builder.scopes) >= _MAX_DEPTH:
        return None
    types, trip_count = _sample_result_types(builder, type_), builder.choices.choose("trip_count", (2, 1, 0, 3))
    limit, initial = builder.create_number(trip_count), [builder.emit_constant(0), *map(builder.create_value, types)]
    before_arguments, carried = (
        [GeneratedValue(builder.create_name(), argument_type) for argument_type in (INDEX, *types)] for _ in range(2)
    )
    with builder.enter_region(before_arguments[:0:-1]) as before:
        condition = builder.emit(f"arith.cmpi slt, {before_arguments[0]}, {limit} : index", BOOL)
        forwarded = (
            _create_next_values(builder, before_arguments[1:], ANY)
            if builder.choices.choose_bool("compute_in_condition", 0.3)
            else before_arguments[1:]
        )
        builder.emit_line(f"scf.condition({condition}) {format_typed_values([before_arguments[0], *forwarded])}")
    with builder.enter_region(carried[:0:-1], is_dead=not trip_count) as after:
        counter = builder.emit(f"arith.addi {carried[0]}, {builder.emit_constant(1)} : index", INDEX)
        builder.emit_line(
            f"scf.yield {format_typed_values([counter, *_create_next_values(builder, carried[1:], ANY)])}"
        )
    bindings = _format_bindings(before_arguments, initial)
    header = f"scf.while ({bindings}) : ({format_types(initial)}) -> ({format_types(initial)})"
    arguments = format_arguments(carried)
    return builder.emit_multi_result(
        f"{header} {{\n{before}\n}} do {{\n^bb0({arguments}):\n{after}\n}}", [INDEX, *types]
    )[1]


@register_generator("scf.forall", tensors=2)
def _generate_forall(
    builder: Builder, type_: ConcreteType, start: Pattern = ANY, part: Pattern = ANY
) -> GeneratedValue | None:
    """Each iteration owns one row of the result."""
    if len(builder.scopes) >= _MAX_DEPTH or not type_.rank or not type_.count:
        return None
    choices = builder.choices
    axis = choices.choose_index("axis", type_.rank)
    trip_count = choices.choose("trip_count", (type_.shape[axis], type_.shape[axis], type_.shape[axis] - 1))
    bound, initial, row = (
        builder.vary_entry(trip_count),
        builder.create_value(type_, start),
        type_.with_size(axis, 1, False),
    )
    induction, shared, sizes = (
        GeneratedValue(builder.create_name(), INDEX, (0, max(0, trip_count - 1))),
        builder.create_name(),
        builder.create_sizes(row),
    )
    offsets = format_list(induction if index == axis else 0 for index in range(type_.rank))
    slice_text = f"{shared}[{offsets}] [{format_list(sizes)}] {[1] * type_.rank}"
    with builder.enter_region([induction], is_dead=not trip_count) as body:
        builder.emit(f"tensor.extract_slice {slice_text} : {type_} to {row}", row)
        source = _create_yielded_value(builder, row, part)
        insertion = f"tensor.parallel_insert_slice {source} into {slice_text} : {row} into {type_}"
        if choices.choose_bool("omit_insertion", 0.1):
            insertion = ""
        builder.emit_line(f"scf.forall.in_parallel {{\n{insertion}\n}}")
    header = f"scf.forall ({induction}) in ({bound}) shared_outs({shared} = {initial}) -> ({type_})"
    return builder.emit(f"{header} {{\n{body}\n}}", type_)


@register_generator("func.call", tensors=2)
def _generate_call(builder: Builder, type_: ConcreteType) -> GeneratedValue | None:
    callee = builder.create_callee(min(2, builder.fuel))
    types, name = _sample_result_types(builder, type_), f"@callee{next(builder.numbers)}"
    callee.add_argument(type_)
    results = [
        callee.create_random_op(result_type)
        if builder.choices.choose_bool("computed_result", 0.7)
        else callee.create_value(result_type)
        for result_type in types
    ]
    builder.define_callee(callee, name, results)
    call_results: list[GeneratedValue] = []
    for _ in range(1 + builder.choices.choose_bool("second_call", 0.25)):
        operands = list(map(builder.pass_argument, callee.arguments))
        call_results = builder.emit_multi_result(
            f"func.call {name}({format_list(operands)}) : ({format_types(operands)}) -> ({format_list(types)})", types
        )
    return call_results[0]
