import io
import sys
from typing import NamedTuple

import pytest

from eqsat.cli import main


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def run_command(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty directory."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as error:
            status = error.code
        return CommandResult(status, *capsys.readouterr())

    return run_command
