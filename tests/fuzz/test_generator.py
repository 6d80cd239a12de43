from dataclasses import replace
from functools import partial
from random import Random

from eqsat.check.inputs import Call
from eqsat.check.reference import Reference
from eqsat.egraph.pool import EnginePool
from eqsat.fuzz.case import RuleSelection, TargetRule, parse_program
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.generate import OP_GENERATORS, Scenario, generate_program
from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.inputs import ENTRY, sample_valid_runs
from eqsat.fuzz.patterns import GenerationTarget, create_generation_target
from eqsat.fuzz.rule_dependencies import find_producer_rules
from eqsat.fuzz.task import FuzzTask
from eqsat.interpret import run
from eqsat.interpret.functions import collect_functions
from eqsat.ir.operation import get_blocks, walk
from eqsat.ir.types import DYNAMIC, TensorType
from eqsat.rewrite.library import load_built_in_library


def test_programs_verify_run_and_vary():
    programs = [
        parse_program(generate_program(ChoiceSequence.from_bytes(b"", Random(seed)), GenerationTarget()).text).program
        for seed in range(300)
    ]
    runs = [any(sample_valid_runs(program, 0, partial(run, program, ENTRY))) for program in programs]
    assert sum(runs) > 0.95 * len(programs)
    ops = [op for program in programs for op in walk(program)]
    tensor_types = {result.type for op in ops for result in op.results if isinstance(result.type, TensorType)}
    assert {tensor_type.rank for tensor_type in tensor_types} >= set(range(6))
    assert {size for tensor_type in tensor_types for size in tensor_type.shape} >= {0, 1, DYNAMIC}
    assert any(tensor_type.encoding for tensor_type in tensor_types)
    assert {op.name for op in ops} >= {"scf.if", "scf.for", "scf.while", "scf.forall", "func.call", "linalg.pack"}


def test_mixed_programs_run_and_vary():
    texts = [
        generate_program(ChoiceSequence.from_bytes(b"", Random(seed)), GenerationTarget(), Scenario.MIXED).text
        for seed in range(60)
    ]
    programs = [parse_program(text).program for text in texts]
    for program in programs:
        reference = Reference(program, ENTRY, 0)
        _, outcome = next(sample_valid_runs(program, 0, lambda arguments, run=reference.run: run(Call(arguments))))
        assert "a buffer leaks" not in outcome.ownership_faults
    ops = [op for program in programs for op in walk(program)]
    assert {op.name for op in ops} >= {
        *(f"bufferization.{name}" for name in ("to_tensor", "to_buffer", "materialize_in_destination")),
        *(f"memref.{name}" for name in ("load", "store", "dealloc", "get_global", "subview")),
        *("func.call", "cf.cond_br", "scf.if", "scf.for"),
    }
    assert any(len(list(get_blocks(op))) > 1 for op in ops if op.name == "func.func")


def test_convolutions_have_strides_and_dilations():
    texts = [
        generate_program(ChoiceSequence.from_bytes(b"", Random(seed)), GenerationTarget(), Scenario.LOOP_NESTS).text
        for seed in range(300)
    ]
    lines = [line for text in texts for line in text.splitlines() if "dilations" in line]
    for pattern in ("linalg.conv", "linalg.depthwise", "linalg.pooling", "strides = dense<[2", "dilations = dense<[2"):
        assert any(pattern in line for line in lines), pattern


def test_a_relation_is_expanded_to_the_constructors_that_derive_it():
    text = """
        (relation zeroed (Value))
        (rule ((= e (Fill t x old)) (= (constant x) 0)) ((zeroed e)))
        (rule ((= e (Concat t axis parts)) (list-entry parts j part) (zeroed part)) ((union e e)) :name "mine")"""
    library = load_built_in_library().with_file(text, "mine.egg")
    (root,) = create_generation_target(library.rewrites[-1], library, OP_GENERATORS, ChoiceSequence(lambda _: 0)).roots
    ((_, fill),) = root.fields[1].members
    element = fill.fields[0]
    assert (root.head, fill.head, element.head, element.fields[0].literal) == ("Concat", "Fill", "Index", 0)


def test_the_reverse_direction_of_a_birewrite_is_a_producer():
    text = """
        (constructor Twice (Type Value) Value)
        (birewrite (Twice t x) (Op2 t "arith.addi" "" x x) :name "twice")
        (rewrite (Twice t x) x :name "mine")"""
    library = load_built_in_library().with_file(text, "mine.egg")
    birewrite, rule = library.rewrites[-2:]
    assert find_producer_rules(library, rule) == [birewrite]


def test_programs_generated_for_any_rule_verify():
    library = load_built_in_library()
    for rule in library.rewrites:
        random = Random(rule.name)
        for _ in range(3):
            choices = ChoiceSequence.from_bytes(b"", random)
            assert ENTRY in collect_functions(
                parse_program(
                    generate_program(choices, create_generation_target(rule, library, OP_GENERATORS, choices)).text
                ).program
            )


def test_a_cleared_engine_matches_like_a_new_one():
    rules, engine_pool = RuleSelection(), EnginePool(clear_tables=True)
    generator = (FuzzTask(rules, TargetRule("fold-integers"), "", 0)).create_case_generator()
    cases = [
        replace(generator.generate_case(ChoiceSequence.from_bytes(b"", Random(seed))).case, alone=None)
        for seed in range(12)
    ]
    matched_rules = [set(check_case(case, rules, pool=engine_pool).matches) for case in cases]
    assert matched_rules == [set(check_case(case, rules).matches) for case in cases]
    assert any("fold-integers" in rule_names for rule_names in matched_rules[1:])
    assert [idle.use_count for idle in engine_pool._idle.values()] == [len(cases)]


def test_a_program_is_malformed_if_one_of_its_callees_is(monkeypatch):
    function = Builder.format_function

    def mark_callees_malformed(builder, header, results, *, public):
        builder.is_malformed |= not public
        return function(builder, header, results, public=public)

    monkeypatch.setattr(Builder, "format_function", mark_callees_malformed)
    programs = [
        generate_program(ChoiceSequence.from_bytes(b"", Random(seed)), GenerationTarget()) for seed in range(100)
    ]
    programs_with_calls = [program for program in programs if "private @callee" in program.text]
    assert programs_with_calls and all(program.is_malformed for program in programs_with_calls)
