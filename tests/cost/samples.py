"""Sample programs for the tests of cost models."""

import random
import re
from pathlib import Path

from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.generate import generate_program
from eqsat.fuzz.patterns import GenerationTarget

ROOT = Path(__file__).parents[2]
MANUAL = (ROOT / "docs/costs.md").read_text()
CORPUS = {
    path.stem: path.read_text()
    for directory in ("core", "reported")
    for path in sorted((ROOT / "tests/programs" / directory).glob("*.mlir"))
}


def generate_sample(seed):
    return generate_program(ChoiceSequence.from_bytes(b"", random.Random(seed)), GenerationTarget()).text


def read_examples(language):
    return re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL)


SCALED = read_examples("mlir")[0]
