"""The rule library: the built-in files under `rules/`, and the user's rule files."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from eqsat.rewrite.parser import Command, create_rule_file_error, list_atoms, parse_commands, quote, unquote
from eqsat.rewrite.rule import Declaration, Rule, RuleKind
from eqsat.support.errors import ErrorCode, InputError

RULE_FILES = (
    "schema.egg",
    "core/lists.egg",
    "core/analysis.egg",
    "core/kernels.egg",
    "canonicalize/arithmetic.egg",
    "bufferize/buffers.egg",
    "canonicalize/casts.egg",
    "canonicalize/control.egg",
    "transform/decompose.egg",
    "canonicalize/elements.egg",
    "canonicalize/empties.egg",
    "canonicalize/fills.egg",
    "canonicalize/flow.egg",
    "transform/fusion.egg",
    "bufferize/in-place.egg",
    "transform/layouts.egg",
    "schedule/loop-order.egg",
    "canonicalize/pads.egg",
    "canonicalize/reshapes.egg",
    "schedule/schedules.egg",
    "schedule/fast-math.egg",
    "canonicalize/scopes.egg",
    "canonicalize/shapes.egg",
    "canonicalize/slices.egg",
    "canonicalize/structured.egg",
)
"""The built-in files in load order. A file may use the declarations of earlier files only."""
_RULE_KEYWORDS = frozenset(RuleKind)
# A rule file cannot contain the commands that run rules or access files.
_DECLARATION_KEYWORDS = frozenset(
    {"sort", "datatype", "constructor", "function", "relation", "primitive", "ruleset", "pure"}
)


@dataclass(frozen=True, eq=False)
class RuleLibrary:
    """Declarations and rules, in the order in which they were loaded. It is compared by identity."""

    declarations: tuple[Declaration, ...]
    rules: tuple[Rule, ...]

    @cached_property
    def rewrites(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.is_rewrite)

    @cached_property
    def user_rewrites(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rewrites if not rule.is_built_in)

    @cached_property
    def groups(self) -> tuple[str, ...]:
        """The rulesets of `rewrites`."""
        return tuple(dict.fromkeys(rule.group for rule in self.rewrites))

    @cached_property
    def pure_ops(self) -> frozenset[str]:
        return frozenset(unquote(declaration.name) for declaration in self.declarations if declaration.kind == "pure")

    @cached_property
    def constructors(self) -> dict[str, tuple[tuple[str, ...], str]]:
        """The input sorts and the output sort of each constructor."""
        return {
            declaration.name: (declaration.input_sorts, declaration.output_sort)
            for declaration in self.declarations
            if declaration.kind == "constructor" and declaration.output_sort
        }

    def without_rules(self, names: Iterable[str]) -> RuleLibrary:
        """Return the library without the rewrites whose name or group is in `names`."""
        removed = set(names)
        if not removed:
            return self
        known_names = [*self.groups, *(rule.name for rule in self.rewrites)]
        if unknown_names := removed.difference(known_names):
            name = min(unknown_names)
            message = f"there is no rule or group named {name!r}{format_suggestion(name, known_names)}"
            raise InputError(message, code=ErrorCode.INVALID_OPTION)
        rules = (rule for rule in self.rules if not rule.is_rewrite or removed.isdisjoint((rule.name, rule.group)))
        return RuleLibrary(self.declarations, tuple(rules))

    def with_file(self, text: str, file: str, *, is_built_in: bool = False) -> RuleLibrary:
        """Return the library extended by the rule file `text`. `file` names it in locations."""
        declarations, rules = list(self.declarations), list(self.rules)
        rule_names = {rule.name for rule in rules}
        rulesets = {declaration.name for declaration in declarations if declaration.kind == "ruleset"}
        for command in parse_commands(text, file):
            keyword = command.term[0] if command.term and isinstance(command.term[0], str) else ""
            if not is_built_in and any(atom.startswith("py-") for atom in list_atoms(command.term)):
                raise create_rule_file_error("a rule file cannot call Python", command.location)
            if keyword in _DECLARATION_KEYWORDS and len(command.term) > 1:
                declarations.append(Declaration(keyword, str(command.term[1]), command, is_built_in))
                if keyword == "ruleset":
                    rulesets.add(declarations[-1].name)
                continue
            if keyword not in _RULE_KEYWORDS:
                raise create_rule_file_error("a rule file can contain only declarations and rules", command.location)
            rule = _create_rule(command, is_built_in)
            if rule.name in rule_names:
                raise create_rule_file_error(f"there is already a rule named {rule.name!r}", command.location)
            if rule.group not in rulesets:
                implicit_command = replace(command, term=["ruleset", rule.group], text=f"(ruleset {rule.group})")
                declarations.append(Declaration("ruleset", rule.group, implicit_command, is_built_in))
                rulesets.add(rule.group)
            rules.append(rule)
            rule_names.add(rule.name)
        return RuleLibrary(tuple(declarations), tuple(rules))


def _create_rule(command: Command, is_built_in: bool) -> Rule:
    """The name defaults to `stem:line` and the ruleset to `stem-rules`, where `stem` is that of the file."""
    stem = re.sub(r"\W", "-", Path(command.file).stem)
    name, group = command.get_option(":name"), command.get_option(":ruleset")
    default_options = []
    if name is None:
        name = quote(f"{stem}:{command.line}")
        default_options += [":name", name]
    if group is None:
        group = f"{stem}-rules"
        default_options += [":ruleset", group]
    if not (isinstance(name, str) and name[0] == '"' and isinstance(group, str)):
        raise create_rule_file_error(":name takes a string, and :ruleset an identifier", command.location)
    if default_options:
        text = f"{command.text[:-1]} {' '.join(default_options)})"
        command = replace(command, term=[*command.term, *default_options], text=text)
    rule = Rule(unquote(name), group, command, is_built_in)
    if not (rule.is_rewrite or is_built_in):
        raise create_rule_file_error(
            f"rule {rule.name!r} cannot use the reserved ruleset {group!r}, which runs without iteration or node "
            "limits; set :ruleset to another name",
            command.location,
        )
    return rule


def format_suggestion(name: str, known_names: Sequence[str]) -> str:
    """Return `; did you mean ...?` with the entry of `known_names` closest to `name`, or nothing if none is close."""
    matches = difflib.get_close_matches(name, known_names, n=1)
    return f"; did you mean {matches[0]!r}?" if matches else ""


@cache
def load_built_in_library() -> RuleLibrary:
    package_directory = Path(__file__).parent.parent
    # A wheel has the rules inside the package, and a checkout beside it.
    rules_directory = package_directory / "rules"
    if not rules_directory.is_dir():
        rules_directory = package_directory.parent / "rules"
    library = RuleLibrary((), ())
    for name in RULE_FILES:
        text = (rules_directory / name).read_text(encoding="utf-8")
        library = library.with_file(text, f"rules/{name}", is_built_in=True)
    return library


class RuleFile(str):
    """The name of a rule file together with its text, so that it can be sent to another machine."""

    text: str

    @classmethod
    def from_text(cls, name: str, text: str) -> RuleFile:
        file = cls(name)
        file.text = text
        return file


def read_rule_file(file: str | Path) -> RuleFile:
    if isinstance(file, RuleFile):
        return file
    try:
        return RuleFile.from_text(str(file), Path(file).read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise create_rule_file_error("a rule file must be UTF-8 text", str(file)) from None
    except OSError as error:
        raise create_rule_file_error(str(error.strerror), str(file)) from None


def load_library(files: Sequence[str | Path] = (), without: Sequence[str] = ()) -> RuleLibrary:
    """Return the built-in library plus the rule `files`, minus the rules and groups named in `without`."""
    sources = tuple((file.text, str(file)) for file in map(read_rule_file, files))
    return _build_library(sources, tuple(without))


@cache
def _build_library(sources: tuple[tuple[str, str], ...], without: tuple[str, ...]) -> RuleLibrary:
    """Cached, so that runs with the same rules share one compiled engine."""
    library = load_built_in_library()
    for text, file in sources:
        library = library.with_file(text, file)
    return library.without_rules(without)


def list_rules(files: Sequence[str | Path] = (), without: Sequence[str] = ()) -> tuple[Rule, ...]:
    """Return the rewrites of a run with the rule `files`, and without the rules and groups named in `without`."""
    return load_library(files, without).rewrites
