"""list the rules"""

import argparse

from eqsat.cli.arguments import add_rule_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rule_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    from eqsat.rewrite.library import list_rules

    rules = list_rules(arguments.rules, arguments.without)
    width = max((len(rule.name) for rule in rules), default=0)
    for group in dict.fromkeys(rule.group for rule in rules):
        print(group)
        for rule in rules:
            if rule.group == group:
                print(f"  {rule.name:{width}}  {rule.command.comment}".rstrip())
    return 0
