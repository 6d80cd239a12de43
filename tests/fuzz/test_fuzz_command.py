import re
import shlex
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from eqsat.egraph.pool import EnginePool
from eqsat.fuzz.case import RuleSelection, TargetRule
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.task import FuzzTask, run_fuzz_task
from eqsat.rewrite.library import RuleFile

ROOT = Path(__file__).parents[2]
DIVISION = Path(__file__).with_name("planted") / "division-reassociated.egg"


def test_the_examples_in_the_manual(run_fuzz_command):
    """A `lisp` block is the rule file. Each line of a `console` block is a command, or a prefix of an output line."""
    page = (ROOT / "docs/writing-rules.md").read_text()
    blocks = re.findall(r"```(lisp|console)\n(.*?)```", page, re.DOTALL)
    assert len(blocks) == 4
    for language, text in blocks:
        if language == "lisp":
            Path("mine.egg").write_text(text)
            continue
        for session in text.split("$ eqsat fuzz ")[1:]:
            command, *expected = session.splitlines()
            status, output = run_fuzz_command(*shlex.split(command))
            assert status == ("FAILED" in session)
            for line in expected:
                assert f"\n{line.removesuffix('...')}" in f"\n{output}"


def test_the_printed_command_replays_the_failure(run_fuzz_command):
    Path("my rules.egg").write_text(DIVISION.read_text())
    status, output = run_fuzz_command("--rules", "my rules.egg", "--rule", "division-reassociated", "--examples=20")
    assert status == 1
    assert sorted(path.name for path in Path().iterdir()) == ["fuzz-failures", "my rules.egg"]
    _, _, file, rules = shlex.split(re.search("replay: (.*)", output)[1])
    status, output = run_fuzz_command(file, rules)
    assert (status, output.split(",")[0]) == (1, "FAILED rule division-reassociated")
    assert run_fuzz_command(file)[0] == 0


def test_rules_that_are_wrong_only_together_are_both_named(run_fuzz_command):
    Path("pair.egg").write_text("""
        (relation marked (Value))
        (rule ((= e (Op2 t "arith.subi" "" a b))) ((marked e)) :name "mark")
        (rule ((marked e) (= e (Op2 t "arith.subi" "" a b))) ((union e b)) :name "use")""")
    status, output = run_fuzz_command("--rules=pair.egg", "--rule=mark", "--examples=20")
    assert status == 1
    assert re.search("FAILED rules (use, mark|mark, use) together", output)


def test_a_rule_that_never_fires_fails_the_run(run_fuzz_command):
    Path("never.egg").write_text('(rule ((= e (Index k)) (< k 0) (> k 0)) ((union e e)) :name "never")')
    status, output = run_fuzz_command("--rules=never.egg", "--rule=never", "--time=0.3")
    assert status == 1
    assert re.search(r"never +0  untested", output)


def test_a_redundant_guard_survives_unless_it_is_exempt(run_fuzz_command):
    rule = '(rule ((= e (Op2 t "arith.andi" "" a b)) (!= a b)) {}\n ((union e (Op2 t "arith.andi" "" b a))) :name "r")'
    for comment, status, expected_text in [
        ("", 1, "survived  r  (!= a b)"),
        ("; not for soundness: (!= a b)", 0, "1 guards"),
    ]:
        Path("r.egg").write_text(rule.format(comment))
        actual, output = run_fuzz_command("--rules=r.egg", "--rule=r", "--mutate", "--examples=3")
        assert actual == status
        assert expected_text in output


def test_output_is_independent_of_jobs_and_cluster(run_fuzz_command):
    distributed = pytest.importorskip("distributed")
    Path("mine.egg").write_text('(rewrite (Op2 t "arith.andi" "" a a) a :name "mine")')
    flags = ["--rules=mine.egg", "--rule=mine", "--rule=identity-cast", "--examples=5", "--seed=3"]
    expected = run_fuzz_command(*flags)
    assert expected[0] == 0
    assert run_fuzz_command(*flags, "--jobs=2") == expected
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert run_fuzz_command(*flags, "--cluster", cluster.scheduler_address) == expected


@pytest.mark.parametrize(
    ("flags", "content", "message"),
    [
        (["--rule=identity-cats"], "", "did you mean 'identity-cast'"),
        (["--rules=file"], "(rewrite (Nothing x) x)", "file:1: error"),
        (["--replay=file"], "module {}", "a file to replay starts with"),
        (["--replay=file"], "// eqsat fuzz: {}\nmodule {}", "no function @main"),
        (["--replay=file"], "// eqsat fuzz: {}\nmodule {", "file:2"),
        (["--replay=file"], '// eqsat fuzz: {"search": 1}', "file:1: error: a file to replay starts with"),
        (["--replay=file"], '// eqsat fuzz: {"search": {"x": 1}}', "file:1: error: 'x' is not a search limit"),
        (["--replay=file"], '// eqsat fuzz: {"search": {"max_rounds": -1}}', "must be a non-negative integer"),
        (["--replay=file"], '// eqsat fuzz: {"rtol": -1}', "file:1: error: rtol must be"),
        (["--atol=-1"], "", "atol must be a finite non-negative number"),
        (["--replay=missing"], "", "No such file"),
    ],
)
def test_bad_input_is_explained(run_fuzz_command, flags, content, message):
    Path("file").write_text(content)
    status, output = run_fuzz_command(*flags)
    assert status == 1
    assert message in output


def test_a_task_for_a_rule_that_never_fires_stops_at_its_attempt_limit():
    never = RuleFile.from_text("never.egg", '(rule ((= e (Index k)) (< k 0) (> k 0)) ((union e e)) :name "never")')
    result = run_fuzz_task(FuzzTask(RuleSelection((never,)), TargetRule("never"), "0", example_count=1, min_attempts=9))
    assert (result.program_count, result.exercised_count, result.failing_case) == (9, 0, None)


def test_a_sound_buffer_rule_of_a_user_passes_on_many_programs():
    text = '(rule ((view-demand d x)) ((union (Demand d) (Copied d))) :name "mine" :ruleset buffers)'
    rules, engine_pool = RuleSelection((RuleFile.from_text("mine.egg", text),)), EnginePool(clear_tables=True)
    generator = (FuzzTask(rules, TargetRule("mine"), "", 0)).create_case_generator()
    cases = [
        replace(generator.generate_case(ChoiceSequence.from_bytes(b"", Random(seed))).case, few_rules=True)
        for seed in range(3)
    ]
    assert [check_case(case, rules, pool=engine_pool).failure for case in cases] == [None] * 3


def test_an_inexact_rule_passes_only_with_a_tolerance(run_fuzz_command):
    Path("r.egg").write_text("""
        (rule ((= t (Named "f64")) (= e (Op2 t "arith.addf" "" (Op2 t "arith.addf" "" a b) c)))
              ((union e (Op2 t "arith.addf" "" a (Op2 t "arith.addf" "" b c)))) :name "reassociate")
        (rule ((= t (Named "f64")) (= e (Op2 t "arith.subf" "" a b))) ((union e a)) :name "wrong")""")
    flags = ["--rules=r.egg", "--examples=20"]
    assert "FAILED rule reassociate" in run_fuzz_command(*flags, "--without=wrong", "--rule=reassociate")[1]
    assert run_fuzz_command(*flags, "--without=wrong", "--rule=reassociate", "--rtol=1e-9", "--atol=1e-9")[0] == 0
    status, output = run_fuzz_command(*flags, "--rule=wrong", "--rtol=1e-9", "--out=tolerant")
    assert status == 1 and "FAILED rule wrong" in output
    (saved,) = Path("tolerant").iterdir()
    assert '"rtol": 1e-09' in saved.read_text()
