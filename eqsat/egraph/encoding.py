"""Converts Python objects to egglog terms, and back."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from eqsat.dialects.effects import may_be_undefined
from eqsat.dialects.enodes import ENode, InternTables, Tiling, Window
from eqsat.ir import types
from eqsat.ir.affine import AffineMap
from eqsat.ir.operation import Value, walk
from eqsat.ir.types import ResultsType, TensorType, Type
from eqsat.kernels.kernel import Kernel
from eqsat.kernels.lookups import find_lookups
from eqsat.rewrite.parser import quote

_CONSTRUCTORS_WITHOUT_TYPE = frozenset({"Index", "Dim"})
# The entries of an encoded indexing map that are not a loop.
_ZERO_ENTRY, _COMPOUND_ENTRY = -1, -2


class ValueRef(NamedTuple):
    """A numeric handle of an e-class."""

    number: int


class Term(NamedTuple):
    """A fact, an action, or a constructor of a sort that has no Python class."""

    name: str
    fields: tuple[Any, ...]


class TermEncoder:
    """Each type and kernel is declared once, by actions that must run first: see `take_declarations`."""

    def __init__(self) -> None:
        self.kernels: dict[Kernel, str] = {}
        """The term of each kernel that has been declared."""
        self._type_terms: dict[Type, str] = {}
        self._types_by_number: list[Type] = []
        self._types_by_text: dict[str, Type] = {}
        self._declarations: list[str] = []

    def take_declarations(self) -> list[str]:
        """Return the actions that declare the types and kernels encoded since the last call."""
        declarations, self._declarations = self._declarations, []
        return declarations

    def encode(self, item: Any) -> str:
        item_class = type(item)
        if item_class is ValueRef:
            return f"(ValueNumber {item.number})"
        if item_class is int:
            return str(item)
        if item_class is tuple:
            return f"(vec-of {' '.join(map(self.encode, item))})" if item else "(vec-empty)"
        if item_class is ENode:
            fields = item.fields if item.constructor in _CONSTRUCTORS_WITHOUT_TYPE else (item.type, *item.fields)
            return self._encode_call(item.constructor, fields)
        if isinstance(item, Type):
            return self._type_terms.get(item) or self._declare_type(item)
        if item_class is Kernel:
            return self.kernels.get(item) or self._declare_kernel(item)
        if item_class is Term:
            return self._encode_call(item.name, item.fields)
        if item_class is Window or item_class is Tiling:
            return self._encode_call(item_class.__name__, item)
        return str(item).lower() if item_class is bool else quote(item)

    def decode(self, name: str, fields: tuple[Any, ...], tables: InternTables) -> Any:
        """Return the object for the constructor `name`, whose sort is not `Value`, and its decoded `fields`."""
        match name:
            case "Tensor":
                return types.get_tensor_type(*fields)
            case "Named":
                return self._types_by_text.get(fields[0]) or types.get_named_type(fields[0])
            case "Results":
                return types.pack_result_types(*fields)
            case "TypeNumber":
                return self._types_by_number[fields[0]]
            case "KernelNumber":
                return tables.kernels.all[fields[0]]
            case "Window":
                return Window(*fields)
            case "Tiling":
                return Tiling(*fields)
        return Term(name, fields)

    def _encode_call(self, name: str, fields: tuple[Any, ...]) -> str:
        return f"({name} {' '.join(map(self.encode, fields))})"

    def _declare_kernel(self, kernel: Kernel) -> str:
        handle = self.kernels[kernel] = f"(KernelNumber {kernel.number})"
        self._declarations += [self.encode(fact) for fact in (_describe_kernel(kernel), *_describe_lookups(kernel))]
        if not any(op.regions or may_be_undefined(op) for op in kernel.steps):
            self._declarations.append(f"(never-traps {handle})")
        if kernel.has_redundant_ops:
            self._declarations.append(f"(has-redundant-ops {handle})")
        return handle

    def _declare_type(self, type_: Type) -> str:
        if isinstance(type_, TensorType):
            definition = self._encode_call("Tensor", (type_.shape, type_.element, type_.encoding))
        elif isinstance(type_, ResultsType):
            definition = self._encode_call("Results", (type_.members,))
        else:
            definition = self._encode_call("Named", (type_.text,))
            self._types_by_text[type_.text] = type_
        handle = self._type_terms[type_] = f"(TypeNumber {len(self._type_terms)})"
        self._types_by_number.append(type_)
        self._declarations.append(f"(union {handle} {definition})")
        return handle


def _describe_kernel(kernel: Kernel) -> Term:
    """Return the `kernel-facts` row of `kernel`. `rules/core/kernels.egg` describes its columns."""
    arguments = kernel.body.arguments
    fields = (
        kernel,
        kernel.name,
        " ".join(op.name for op in kernel.steps),
        tuple(map(_encode_indexing_map, kernel.maps)),
        len(kernel.reductions),
        tuple(loop for loop, is_reduction in enumerate(kernel.reductions) if is_reduction),
        kernel.inputs,
        tuple(index for index, indexing_map in enumerate(kernel.maps) if indexing_map is None),
        tuple(index for index, is_read in enumerate(kernel.reads) if is_read),
        tuple(arguments.index(value) if value in arguments else -1 for value in kernel.yielded),
        tuple(index for index in range(kernel.outputs) if _is_independent_result(kernel, index)),
        not kernel.has_unknown_attributes,
    )
    return Term("kernel-facts", fields)


def _describe_lookups(kernel: Kernel) -> Iterator[Term]:
    for lookup in find_lookups(kernel):
        lists = (lookup.loops, lookup.zeros, lookup.ones, lookup.tested, lookup.tested_loops)
        yield Term("broadcast-extract", (kernel, lookup.position, *map(tuple, lists)))


def _encode_indexing_map(indexing_map: AffineMap | None) -> tuple[int, ...]:
    entries = []
    for expression in indexing_map.results if indexing_map else ():
        if expression.dim is not None:
            entries.append(expression.dim)
        else:
            entries.append(_COMPOUND_ENTRY if expression.terms or expression.offset else _ZERO_ENTRY)
    return tuple(entries)


def _is_independent_result(kernel: Kernel, result_index: int) -> bool:
    """Return whether neither that result nor any `cf.assert` of `kernel` depends on another output."""
    if kernel.outputs == 1:
        return True
    outputs = kernel.body.arguments[kernel.inputs :]
    tainted: set[Value] = {argument for argument in outputs if argument is not outputs[result_index]}
    for payload_op in kernel.body.ops[:-1]:
        if any(value in tainted for op in walk(payload_op) for value in op.operands):
            if payload_op.name == "cf.assert":
                return False
            tainted.update(payload_op.results)
    return kernel.yielded[result_index] not in tainted
