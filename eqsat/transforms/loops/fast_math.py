"""The facts that the rules of the group `fast-math` match, and the changes of a loop body that they select."""

import math
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from eqsat.egraph.encoding import Term
from eqsat.ir.operation import Op, Value, create_op
from eqsat.kernels.nest import LoopNest, Node
from eqsat.transforms.loops.builder import KernelBuilder

_ELEMENT_TYPES = ("f32", "f64")
_CONVERSIONS = ("arith.truncf", "arith.extf", "arith.sitofp")


def describe_relaxable_nodes(number: int, nest: LoopNest) -> list[Term]:
    if nest.is_sequential:
        return []
    facts = []
    use_counts = _count_uses(nest)
    for position, node in enumerate(nest.nodes):
        if _find_product(node, use_counts):
            facts.append(Term("multiply-add-node", (number, position)))
        division = _match_op(node, "arith.divf")
        divisor = division and _get_constant(division.operands[1])
        if divisor and math.isfinite(divisor):
            facts.append(Term("constant-division-node", (number, position, math.frexp(divisor)[1])))
    return facts


def relax_nest(nest: LoopNest, builder: KernelBuilder, fused: Collection[int], reciprocal: Collection[int]) -> LoopNest:
    """Return `nest` with FMAs and reciprocals at these node positions. Its nodes are changed in place."""
    use_counts = _count_uses(nest)
    products = {node: _find_product(node, use_counts) for position, node in enumerate(nest.nodes) if position in fused}
    definitions, nodes = dict(nest.definitions), []

    def define(name: str, operands: list[Value], node: Node | None = None) -> Value:
        """Append a node for the op `name`, or make `node` compute that op."""
        op = create_op(name, operands, [operands[0].type])
        operand_nodes = [definitions[operand] for operand in operands if operand in definitions]
        if node is None:
            loops = frozenset[int]().union(*(operand.loops for operand in operand_nodes))
            node = definitions[op.result] = Node(op.results, op, operand_nodes, loops, is_speculatable=True)
        op.results, node.definition, node.operands = list(node.results), op, operand_nodes
        nodes.append(node)
        return op.result

    for position, node in enumerate(nest.nodes):
        op, product = node.definition, products.get(node)
        if product and isinstance(op, Op) and isinstance(product.definition, Op):
            nodes.remove(product)
            (left, right), product_index = product.definition.operands, op.operands.index(product.results[0])
            addend = op.operands[1 - product_index]
            if op.name == "arith.subf" and product_index == 0:
                addend = define("arith.negf", [addend])
            elif op.name == "arith.subf":
                left = define("arith.negf", [left])
            define("math.fma", [left, right, addend], node)
        elif position in reciprocal and (division := _match_op(node, "arith.divf")):
            dividend, divisor = division.operands
            define(
                "arith.mulf", [dividend, define("arith.divf", [builder.emit_constant(1, divisor.type), divisor])], node
            )
        else:
            nodes.append(node)
    return replace(nest, nodes=nodes)


def _count_uses(nest: LoopNest) -> Counter[Node]:
    yielded = [nest.definitions[output.yielded] for output in nest.outputs if output.yielded in nest.definitions]
    return Counter([*yielded, *(operand for node in nest.nodes for operand in node.operands)])


def _match_op(node: Node, *names: str) -> Op | None:
    """Return the op of `node` if it has one of `names`, an element type that is relaxed, and the default rounding."""
    op = node.definition
    if isinstance(op, Op) and op.name in names and op.result.type.text in _ELEMENT_TYPES:
        return op if op.attributes.keys() <= {"fastmath"} else None
    return None


def _find_product(node: Node, use_counts: Counter[Node]) -> Node | None:
    """Return an operand of the sum or difference `node` that is a product, has no other use, and cannot be hoisted."""
    if not _match_op(node, "arith.addf", "arith.subf"):
        return None
    products = (operand for operand in node.operands if _match_op(operand, "arith.mulf"))
    return next((product for product in products if use_counts[product] == 1 and product.loops == node.loops), None)


def _get_constant(value: Value) -> float | None:
    """Return the value of a constant, or of one that is converted, without the rounding of that conversion."""
    op = value.op
    if op and op.name in _CONVERSIONS:
        op = op.operands[0].op
    constant = op.get("value") if op and op.name == "arith.constant" else None
    return float(constant) if isinstance(constant, int | float) else None
