import pytest

from eqsat.cli import main


@pytest.fixture
def run_fuzz_command(tmp_path, monkeypatch, capsys):
    """Return a function that runs `eqsat fuzz` in an empty directory, and returns its exit status and output."""
    monkeypatch.chdir(tmp_path)

    def run_command(*arguments):
        flags = list(map(str, arguments))
        if not any(flag.startswith(("--jobs", "--cluster")) for flag in flags):
            flags.append("--jobs=1")
        status = main(["fuzz", *flags])
        captured = capsys.readouterr()
        return status, captured.out + captured.err

    return run_command
