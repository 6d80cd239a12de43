"""The built-in rule files load in a declared order."""

from pathlib import Path

from eqsat.rewrite.library import RULE_FILES

RULES_DIRECTORY = Path(__file__).parents[2] / "rules"


def test_every_rule_file_is_listed_once():
    paths = [path.relative_to(RULES_DIRECTORY).as_posix() for path in RULES_DIRECTORY.rglob("*.egg")]
    assert sorted(RULE_FILES) == sorted(paths)
