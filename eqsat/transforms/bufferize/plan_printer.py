"""Prints a plan. Names are assigned in order of appearance, so equal plans have equal text."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import fields, is_dataclass

from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Value
from eqsat.ir.types import Type
from eqsat.transforms.bufferize.actions import View
from eqsat.transforms.bufferize.plan import Buffer, Plan, PlanOp


def format_plan(plan: Plan) -> str:
    """Return one line for each op of `plan` that has an action, such as `Copy(source=%buffer0, target=%buffer1)`."""
    return "\n".join(_PlanPrinter().format_blocks(plan.root, ""))


class _PlanPrinter:
    def __init__(self) -> None:
        self._names: dict[Buffer | Value, str] = {}
        self._name_counts: Counter[str] = Counter()

    def format_blocks(self, owner: PlanOp, indent: str) -> Iterator[str]:
        for block in owner.list_blocks():
            yield f"{indent}block{self._format_field(block.arguments)}:"
            for plan_op in block.ops:
                if plan_op.action:
                    yield f"{indent}  {self._format_op(plan_op)}"
                    yield from self.format_blocks(plan_op, f"{indent}  ")

    def _format_op(self, plan_op: PlanOp) -> str:
        text = self._format_field(plan_op.action)
        if isinstance(plan_op.action, View):
            view = plan_op.action.buffer
            text += f" of {self._format_field(view.parent)} by {self._format_field(view.transform)}"
        if plan_op.operands or plan_op.results:
            text += f" {self._format_field(plan_op.operands)} -> {self._format_field(plan_op.results)}"
        return f"{text}  // {plan_op.source.name}"

    def _format_field(self, item: object) -> str:
        if isinstance(item, Buffer | Value):
            return self._format_reference(item)
        if isinstance(item, Type | Attribute):
            return item.text
        if is_dataclass(item):
            entries = (f"{entry.name}={self._format_field(getattr(item, entry.name))}" for entry in fields(item))
            return f"{type(item).__name__}({', '.join(entries)})"
        if isinstance(item, dict):
            return self._format_field(list(item.items()))
        if isinstance(item, list | tuple):
            return f"({', '.join(map(self._format_field, item))})"
        return str(item)

    def _format_reference(self, item: Buffer | Value) -> str:
        """Return the name of `item`. The first reference to a buffer also shows its type."""
        if item in self._names:
            return self._names[item]
        prefix = "buffer" if isinstance(item, Buffer) else "value"
        name = self._names[item] = f"%{prefix}{self._name_counts[prefix]}"
        self._name_counts[prefix] += 1
        if isinstance(item, Buffer):
            return f"{name}: {item.layout.type if item.layout else item.memref_type}"
        return name
