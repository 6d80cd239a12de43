"""`docs/architecture.md` describes the tree as it is."""

import re
import tomllib

from tests.manuals import DOCS

ROOT = DOCS.parent
PAGE = (DOCS / "architecture.md").read_text()


def test_the_table_of_layers_is_the_enforced_contract():
    contract = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["contracts"][0]
    section = PAGE.partition("## Layers")[2].partition("\n## ")[0]
    documented = [re.findall(r"`(\w+)`", cell) for cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE)]
    assert documented == [layer.split(" | ") for layer in contract["layers"]]


def test_every_named_path_exists():
    paths = re.findall(r"`((?:eqsat|rules|tests)/[\w/.-]*)`", PAGE)
    assert paths
    assert [path for path in paths if not (ROOT / path).exists()] == []
