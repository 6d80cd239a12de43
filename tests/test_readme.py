import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
README = (ROOT / "README.md").read_text()


def test_the_python_example_runs():
    (example,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
    names = {}
    exec(example, names)
    assert "memref" in names["result"].text()


def test_the_table_of_pages_is_whole():
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", README)) == {page.name for page in (ROOT / "docs").glob("*.md")}
