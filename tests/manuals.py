"""Runs the examples of a documentation page, in a copy of `docs/examples`."""

import re
import shlex
import shutil
from pathlib import Path

from eqsat.cli import main

DOCS = Path(__file__).parents[1] / "docs"
EXAMPLES = DOCS / "examples"


def read_code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)


def check_page(page, directory, monkeypatch, capsys):
    """A `console` block shows the output of its commands. A last line of `...` stands for the rest."""
    shutil.copytree(EXAMPLES, directory, dirs_exist_ok=True)
    monkeypatch.chdir(directory)
    sessions = [session for block in read_code_blocks(page, "console") for session in block.split("$ ")[1:]]
    assert sessions
    for command, _, documented in (session.partition("\n") for session in sessions):
        assert main(shlex.split(command)[1:]) == ("error:" in documented)
        actual, expected = (
            _normalize_output("".join(capsys.readouterr())),
            _normalize_output(documented.removesuffix("...\n")),
        )
        assert len(expected) > 1
        assert actual[: len(expected) if documented.endswith("...\n") else None] == expected
    for code in read_code_blocks(page, "python"):
        exec(code, {})


def _normalize_output(text):
    """Return the words of each line, without e-graph sizes and times, which vary."""
    return [re.sub(r"\S+ +[\d.]+(?=  (joint|passes|own|baseline) )", "", line).split() for line in text.splitlines()]
