"""The Makefile's search for the right Python."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Stands for an interpreter: its version check passes, and it makes a virtual environment of copies of itself.
USABLE = """#!/bin/sh
if [ "$1" = -m ]; then
  /bin/rm -rf .venv && /bin/mkdir -p .venv/bin && /bin/cp "$0" .venv/bin/python && /bin/cp "$0" .venv/bin/pip
fi
"""
UNUSABLE = "#!/bin/sh\nexit 127\n"


@pytest.fixture
def checkout(tmp_path):
    shutil.copy(ROOT / ".python-version", tmp_path)
    write_script(tmp_path / "shims/python3.14", UNUSABLE)
    write_script(tmp_path / "shims/python3", UNUSABLE)
    (tmp_path / "shims/cat").symlink_to(shutil.which("cat"))
    return tmp_path


def write_script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)


def create_venv(checkout, python=""):
    environment = {"PATH": f"{checkout}/shims:{checkout}/other bin", "HOME": str(checkout)}
    command = [ROOT / ".ci/create-venv", python]
    return subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("path", ["other bin/python3.14", "other bin/python3", ".pyenv/versions/3.14.2/bin/python3"])
def test_an_interpreter_behind_a_failing_shim_is_found(checkout, path):
    write_script(checkout / path, USABLE)
    assert create_venv(checkout).stdout == f"Creating .venv with {checkout / path}\n"
    assert create_venv(checkout).stdout == ""


def test_the_named_interpreter_replaces_a_stale_venv(checkout):
    write_script(checkout / ".venv/bin/python", UNUSABLE)
    write_script(checkout / "other bin/python3.14", USABLE)
    write_script(checkout / "named", USABLE)
    assert create_venv(checkout, "./named").stdout == "Creating .venv with ./named\n"
    assert (checkout / ".venv/bin/python").read_text() == USABLE


def test_the_error_says_why_the_version_is_needed(checkout):
    process = create_venv(checkout)
    assert process.returncode == 1
    assert "needs Python 3.14, because egglog has no wheel for Python 3.15" in process.stderr
