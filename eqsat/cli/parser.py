"""An argument parser that also accepts the spellings of LLVM's tools, which lit RUN lines use."""

import argparse
import re
import sys
from collections.abc import Iterable, Iterator
from typing import Any

_SINGLE_DASH_LONG_FLAG = re.compile(r"-[a-z][a-z0-9-]+(=|$)")
_TRUE_VALUES, _FALSE_VALUES = ("true", "1"), ("false", "0")


class CommandParser(argparse.ArgumentParser):
    """Accepts `-flag` for `--flag` and `--flag=true|false` for a Boolean. An optional value must follow `=`."""

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        return super().parse_known_args(list(self._normalize_flags(sys.argv[1:] if args is None else args)), namespace)

    def _normalize_flags(self, arguments: Iterable[str]) -> Iterator[str]:
        remaining = iter(arguments)
        for argument in remaining:
            if argument == "--":
                yield from (argument, *remaining)
                return
            if _SINGLE_DASH_LONG_FLAG.match(argument):
                argument = f"-{argument}"
            flag, _, value = argument.partition("=")
            action = self._find_long_option(flag)
            is_boolean = action is not None and action.const is True
            if action and action.nargs == argparse.OPTIONAL and not value:
                yield f"{flag}={action.const}"
            elif is_boolean and value.lower() in _TRUE_VALUES:
                yield flag
            elif not (is_boolean and value.lower() in _FALSE_VALUES):
                yield argument

    def _find_long_option(self, flag: str) -> argparse.Action | None:
        """Return the action of `flag`, which may be an unambiguous prefix."""
        if not flag.startswith("--"):
            return None
        actions = self._option_string_actions
        matches = [flag] if flag in actions else [name for name in actions if name.startswith(flag)]
        return actions[matches[0]] if len(matches) == 1 else None
