"""`docs/stages.md` shows what each stage really produces."""

from eqsat.cli import main
from tests.manuals import EXAMPLES, check_page, read_code_blocks

PROGRAM = EXAMPLES / "scale-and-add.mlir"


def test_the_input_and_the_outputs_are_current(tmp_path, monkeypatch, capsys):
    assert read_code_blocks("stages.md", "mlir") == [PROGRAM.read_text()]
    check_page("stages.md", tmp_path, monkeypatch, capsys)


def test_the_egglog_terms_occur_in_the_dump(tmp_path):
    dump_path = tmp_path / "replay.egg"
    assert main(["opt", str(PROGRAM), "--dump-egglog", str(dump_path)]) == 0
    dump = dump_path.read_text()
    enodes, transforms = (block.splitlines() for block in read_code_blocks("stages.md", "egglog"))
    assert [term for term in enodes + transforms if term not in dump] == []
    assert dump.count("(union (ValueNumber ") == len(enodes)
    assert dump.count("(transform-result (Request ") == len(transforms)
