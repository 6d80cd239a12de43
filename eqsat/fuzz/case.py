"""A test case of the fuzzer, its file format, and the result of checking it."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cache

from eqsat.check.compare import Tolerance
from eqsat.fuzz.search_overrides import SearchOverrides, apply_search_overrides
from eqsat.mlir import Document
from eqsat.rewrite.library import RuleFile, RuleLibrary, load_library
from eqsat.support.errors import InputError, SourceLocation
from eqsat.support.search_config import Budget

_HEADER_PREFIX = "// eqsat fuzz: "


@dataclass(frozen=True)
class RuleSelection:
    """The built-in rules, plus those in `files`, minus the rules and groups named in `without`."""

    files: tuple[RuleFile, ...] = ()
    without: tuple[str, ...] = ()

    @property
    def library(self) -> RuleLibrary:
        return load_library(self.files, self.without)


@dataclass(frozen=True)
class TargetRule:
    """The rule that a task generates programs for."""

    name: str
    original_name: str | None = None
    """If the rule is a mutant, the name of the rule that it was derived from."""

    def is_exercised(self, matches: Mapping[str, int]) -> bool:
        """Return whether the rule has `matches`. The count of a mutant must differ from that of its original."""
        match_count = matches.get(self.name, 0)
        return match_count > 0 and (self.original_name is None or match_count != matches.get(self.original_name))


@dataclass(frozen=True)
class Case:
    """A program, and how to check it. The fields after `text` are the JSON keys in the header of a saved case."""

    text: str
    seed: int = 0
    """Seeds the inputs and the costs."""
    pipeline: bool = False
    """Check the output of the whole pipeline, and not the e-classes of the e-graph."""
    alone: str | None = None
    """Run only this rule and those that it depends on."""
    few_rules: bool = False
    """Disable the rules that bufferization does not need."""
    decompose: bool = False
    """Mark every op as illegal, which enables the rules that decompose ops."""
    bufferize: bool = False
    keep_signatures: bool = False
    out_params: bool = False
    allow_unknown_ops: bool = False
    alignment: int | None = None
    target: str | None = None
    """The CPU family to generate loops for, under random schedules."""
    threads: int | None = None
    native: bool = False
    """Run the output as native code, and not in the interpreter."""
    fast_math: bool = False
    rtol: float = 0.0
    atol: float = 0.0
    search: SearchOverrides = ()

    @property
    def tolerance(self) -> Tolerance:
        return Tolerance(self.rtol, self.atol)

    def to_file(self) -> str:
        fields = asdict(self) | {"search": dict(self.search)}
        header = {name: value for name, value in fields.items() if value and name != "text"}
        return f"{_HEADER_PREFIX}{json.dumps(header)}\n{self.text.rstrip()}\n"

    @classmethod
    def from_file(cls, text: str, name: str) -> Case:
        """Parse the output of `to_file`. `name` names `text` in errors."""
        location = SourceLocation(name, 1)
        try:
            header = {**json.loads(text.partition("\n")[0].removeprefix(_HEADER_PREFIX))}
            header["search"] = tuple({**header.get("search", {})}.items())
            case = cls(text, **header)
            Tolerance(case.rtol, case.atol)
            apply_search_overrides(case.search, Budget())
        except InputError as error:
            raise InputError(error.message, location) from None
        except ValueError, TypeError:
            case = None
        if case is None or not isinstance(case.seed, int) or case.seed < 0:
            raise InputError(f'a file to replay starts with a line like `{_HEADER_PREFIX}{{"seed": 1}}`', location)
        return case


@dataclass(frozen=True)
class Failure:
    category: str
    """Shrinking preserves the category."""
    message: str


@dataclass(frozen=True)
class CheckResult:
    failure: Failure | None = None
    matches: Mapping[str, int] = field(default_factory=dict)
    """The number of matches by rule. It is empty if the program had no valid input, since then nothing was tested."""
    is_output_compared: bool = False
    """Whether the output of the pipeline ran on a valid input, and agreed."""


def parse_program(text: str) -> Document:
    return Document(text, "<generated>", context=_get_empty_document().context)


@cache
def _get_empty_document() -> Document:
    return Document("")
