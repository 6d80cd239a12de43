"""`docs/relations.md` agrees with the declarations under `rules/`."""

import re

from eqsat.rewrite.library import load_built_in_library
from tests.manuals import DOCS, EXAMPLES, read_code_blocks

DECLARATIONS = {
    declaration.name: declaration
    for declaration in load_built_in_library().declarations
    if declaration.is_table or declaration.kind == "primitive"
}
SCHEMA_NAMES = {name for name, entry in DECLARATIONS.items() if entry.command.file.endswith("/schema.egg")}


def read_documented_signatures():
    """Return the input sorts and the output sort of each table row, by name."""
    signatures = {}
    for cell in re.findall(r"^\| `(.*?)` \|", (DOCS / "relations.md").read_text(), re.MULTILINE):
        name, parameters, output_sort = re.fullmatch(r"\(([\w-]+)(.*)\)(?: -> (\w+))?", cell).groups()
        signatures[name] = (tuple(parameter.split(":")[1] for parameter in parameters.split()), output_sort)
    return signatures


def test_every_documented_signature_is_the_declared_one():
    documented = read_documented_signatures()
    assert documented == {name: (DECLARATIONS[name].input_sorts, DECLARATIONS[name].output_sort) for name in documented}


def test_every_relation_of_the_schema_is_documented():
    relations = {name for name in SCHEMA_NAMES if DECLARATIONS[name].kind == "relation"}
    assert "refines" in relations
    assert relations - set(read_documented_signatures()) == set()


def test_the_example_rules_use_only_public_names():
    texts = [file.read_text() for file in EXAMPLES.glob("*.egg")]
    texts += [block for page in DOCS.glob("*.md") for block in read_code_blocks(page.name, "lisp")]
    used_names = {name for text in texts for name in re.findall(r"\(([\w-]+)", re.sub(r";.*", "", text))}
    assert "kernel-name" in used_names
    assert used_names & set(DECLARATIONS) - SCHEMA_NAMES - set(read_documented_signatures()) == set()
