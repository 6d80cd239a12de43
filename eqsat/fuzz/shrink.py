"""Test-case reduction: Hypothesis shrinks the generator's choices, and then a reducer removes options and ops."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from random import Random
from tempfile import TemporaryDirectory

from eqsat.dialects import effects
from eqsat.dialects.control import CALLS, get_iter_args
from eqsat.dialects.definition import get_dialect
from eqsat.fuzz.case import Case, parse_program
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.inputs import ENTRY, SIZES, VALUE, sample_valid_runs
from eqsat.fuzz.trace import record_states
from eqsat.interpret import Array
from eqsat.interpret.functions import collect_functions
from eqsat.ir import attributes, types
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Value, clone_op, get_blocks, walk
from eqsat.mlir import Printing, to_text
from eqsat.mlir.elements import is_integer
from eqsat.support.errors import EqsatError
from eqsat.transforms.elaboration.ops import remove_dead_ops

type FailurePredicate = Callable[[Case], bool]
"""Returns whether a case still fails."""

_MAX_SHRINK_CHECKS = 40
_MAX_REDUCTION_CHECKS = 600


class _StillFailsError(Exception):
    pass


def shrink_choices(
    choice_bytes: bytes, generate_case: Callable[[ChoiceSequence], Case], still_fails: FailurePredicate
) -> Case:
    """Return the smallest failing case that Hypothesis finds by shrinking `choice_bytes`."""
    # Hypothesis writes caches to its home directory, which is `.hypothesis` in the working directory by default.
    from hypothesis.configuration import set_hypothesis_home_dir

    with TemporaryDirectory() as directory:
        set_hypothesis_home_dir(directory)
        try:
            return _shrink_with_hypothesis(choice_bytes, generate_case, still_fails)
        finally:
            set_hypothesis_home_dir(None)


def _shrink_with_hypothesis(
    choice_bytes: bytes, generate_case: Callable[[ChoiceSequence], Case], still_fails: FailurePredicate
) -> Case:
    from hypothesis import HealthCheck, Phase, Verbosity, given, settings, strategies
    from hypothesis.database import InMemoryExampleDatabase

    results: dict[Case, bool] = {}
    call_counter = count()
    shrink_settings = settings(
        database=InMemoryExampleDatabase(),
        phases=(Phase.reuse, Phase.shrink),
        derandomize=False,
        deadline=None,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
    )

    @shrink_settings
    @given(strategies.data())
    def assert_passes(data: strategies.DataObject) -> None:
        case = generate_case(ChoiceSequence(lambda _: data.draw(byte)))
        if len(results) == _MAX_SHRINK_CHECKS or next(call_counter) > 5 * _MAX_SHRINK_CHECKS:
            raise _ShrinkLimitReached
        if case not in results:
            results[case] = still_fails(case)
        if results[case]:
            raise _StillFailsError

    byte = strategies.integers(0, 255)
    # The first call puts the failure into the database, and the second shrinks it.
    with contextlib.suppress(_StillFailsError, _ShrinkLimitReached):
        assert_passes.hypothesis.fuzz_one_input(choice_bytes)  # type: ignore[attr-defined]
    with contextlib.suppress(_StillFailsError, _ShrinkLimitReached):
        assert_passes()
    original = generate_case(ChoiceSequence.from_bytes(choice_bytes, Random(0)))
    return min([original, *filter(results.get, results)], key=lambda case: len(case.text))


class _ShrinkLimitReached(BaseException):
    """Not an `Exception`, so that Hypothesis does not treat it as a failure."""


def reduce_case(case: Case, still_fails: FailurePredicate) -> Case:
    """Greedily replace `case` by a smaller case that still fails, until there is none."""
    tried: set[Case] = set()
    while len(tried) < _MAX_REDUCTION_CHECKS:
        for smaller in _generate_smaller_cases(case):
            if smaller not in tried and len(tried) < _MAX_REDUCTION_CHECKS:
                tried.add(smaller)
                if still_fails(smaller):
                    case = smaller
                    break
        else:
            break
    return case


def count_ops(program: Op) -> int:
    """Return the number of ops with results, without the payloads of structured ops."""
    return sum(bool(op.results) for op, _ in _list_ops(program))


def _list_ops(program: Op) -> Iterator[tuple[Op, Block]]:
    for parent in walk(program):
        if not get_dialect(parent.name).has_opaque_regions:
            yield from ((op, block) for block in get_blocks(parent) for op in block.ops)


def _generate_smaller_cases(case: Case) -> Iterator[Case]:
    if case.search:
        yield replace(case, search=())
        for index in range(len(case.search)):
            yield replace(case, search=case.search[:index] + case.search[index + 1 :])
    if case.target and not case.native:
        yield replace(case, target=None, threads=None)
    needs_buffers = case.keep_signatures or case.out_params or case.allow_unknown_ops or case.target
    for flag in ("decompose", "keep_signatures", "out_params", "bufferize"):
        if getattr(case, flag) and not (flag == "bufferize" and needs_buffers):
            yield replace(case, **{flag: False})  # type: ignore[arg-type]
    document = parse_program(case.text)
    program = document.program
    function = collect_functions(program)[ENTRY][0]
    runs = sample_valid_runs(program, case.seed, partial(record_states, program, function), case.tolerance)
    observed_values = {value: array for state in next(runs, ((), ()))[1] for value, array in state.values.items()}
    size = _measure_size(program)
    for edit in _generate_edits(program, function):
        copy = _ProgramCopy(program, observed_values)
        edit(copy)
        copy.remove_dead_code()
        if _measure_size(copy.program) < size:
            with contextlib.suppress(EqsatError, KeyError):  # The edit may leave a use without its definition.
                yield replace(case, text=to_text(document.write(copy.program), Printing()))


def _measure_size(program: Op) -> tuple[int, int]:
    return sum(1 for _ in walk(program)), sum(len(op.operands) for op in walk(program))


def _get_return(function: Op) -> Op:
    return function.regions[0][-1].ops[-1]


def _generate_edits(program: Op, function: Op) -> Iterator[Callable[[_ProgramCopy], None]]:
    """Yield candidate edits of `function`, the largest reductions first."""
    returned = _get_return(function).operands
    yield from (partial(_ProgramCopy.return_values, values=op.results) for op in function.body.ops if op.results)
    for index in range(len(returned)):
        yield partial(_ProgramCopy.return_values, values=returned[:index] + returned[index + 1 :])
    for block in (block for op in walk(function) for block in get_blocks(op)):
        # Without its deallocation a buffer would leak, which hides a leak in the output.
        statements = (op for op in block.ops[:-1] if op.name != "memref.dealloc" and not effects.is_removable(op))
        yield from (partial(_ProgramCopy.erase_op, op=op) for op in statements)
    ops_with_blocks = [(op, block) for op, block in _list_ops(function) if op.results][::-1]
    for op, _ in ops_with_blocks:
        yield from (partial(_ProgramCopy.inline_region, op=op, region_index=index) for index in range(len(op.regions)))
    for op, _ in ops_with_blocks:
        yield partial(_ProgramCopy.convert_to_arguments, values=op.results)
    for op, block in ops_with_blocks:
        for result in op.results:
            others = (value for value in dict.fromkeys(op.operands + block.arguments) if value.type is result.type)
            yield from (partial(_ProgramCopy.replace_value, old=result, new=other) for other in others)
    for op in walk(program):
        if op.name in ("linalg.yield", "scf.yield"):
            for old in op.operands:
                sources = old.op.operands if old.op else ()
                yield from (
                    partial(_ProgramCopy.replace_value, old=old, new=new) for new in sources if new.type is old.type
                )


class _ProgramCopy:
    """An editable copy of a program. Its methods take the values and ops of the original."""

    def __init__(self, program: Op, observed_values: dict[Value, Array]) -> None:
        self._copies: dict[Value, Value] = {}
        self.program, self._observed_values = clone_op(program, self._copies), observed_values
        self._function = collect_functions(self.program)[ENTRY][0]
        self._op_copies = dict(zip(walk(program), walk(self.program), strict=True))
        argument_attributes = self._function.get("arg_attrs", ())
        self._argument_attributes: dict[Value, Attribute] = dict(
            zip(self._function.body.arguments, argument_attributes, strict=False)
        )

    def return_values(self, values: Sequence[Value]) -> None:
        _get_return(self._function).operands = [self._copies[value] for value in values]

    def erase_op(self, op: Op) -> None:
        for parent in walk(self.program):
            for block in get_blocks(parent):
                block.ops = [other for other in block.ops if other is not self._op_copies[op]]

    def replace_value(self, old: Value, new: Value) -> None:
        self._replace_uses(self._copies[old], self._copies[new])

    def convert_to_arguments(self, values: Sequence[Value]) -> None:
        for value in values:
            argument, observed, new_attributes = Value(value.type), self._observed_values.get(value), {}
            if observed and types.DYNAMIC in types.get_shape(value.type):
                new_attributes[SIZES] = attributes.create_integer_array(observed.shape)
            if observed and types.get_element_type(value.type) is value.type and is_integer(value.type):
                new_attributes[VALUE] = attributes.create_integer(int(observed.data))
            self._argument_attributes[argument] = attributes.create_dictionary(new_attributes)
            self._function.body.arguments.append(argument)
            self._replace_uses(self._copies[value], argument)

    def inline_region(self, op: Op, region_index: int) -> None:
        """Replace an scf.if or an scf.for by one execution of its region at `region_index`."""
        if op.name not in ("scf.if", "scf.for"):
            return
        self.convert_to_arguments(op.regions[region_index][0].arguments[:1])
        copy = self._copies[op.results[0]].op
        assert copy
        inner = copy.regions[region_index][0]
        for iter_arg in get_iter_args(copy):
            self._replace_uses(iter_arg.argument, iter_arg.initial)
        block = next(block for other, block in _list_ops(self.program) if other is copy)
        index = block.ops.index(copy)
        block.ops[index : index + 1] = inner.ops[:-1]
        for result, yielded in zip(copy.results, inner.ops[-1].operands, strict=True):
            self._replace_uses(result, yielded)

    def _replace_uses(self, old: Value, new: Value) -> None:
        for op in walk(self.program):
            op.operands = [new if operand is old else operand for operand in op.operands]

    def remove_dead_code(self) -> None:
        """Remove dead ops, symbols and arguments, and update the signature."""
        remove_dead_ops(self.program, lambda op: effects.is_removable(op) or op.name in (*CALLS, "linalg.index"))
        function, module = self._function, self.program.body
        referenced = {ENTRY, *(op.get(name) for op in walk(self.program) for name in ("callee", "name", "global"))}
        module.ops = [op for op in module.ops if op.get("sym_name") in referenced]
        used = {value for op in walk(function) for value in op.operands}
        arguments = function.body.arguments = [argument for argument in function.body.arguments if argument in used]
        signature = (tuple(value.type for value in values) for values in (arguments, _get_return(function).operands))
        function.attributes = {
            **function.attributes,
            "function_type": attributes.create_type_attribute(types.get_function_type(*signature)),
            "arg_attrs": attributes.create_array(
                self._argument_attributes.get(argument) or attributes.create_dictionary({}) for argument in arguments
            ),
        }
