from tests.manuals import read_code_blocks


def test_examples_run():
    examples = read_code_blocks("frontends.md", "python")
    assert examples
    for example in examples:
        exec(example, {})
