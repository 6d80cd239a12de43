"""Seeded structured ops with odd sizes and arguments for them, and a cost model that selects schedules at random."""

import math
import random
from dataclasses import dataclass

import ml_dtypes
import numpy as np

DTYPES = {"f32": np.float32, "f64": np.float64, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
DTYPES |= {"i8": np.int8, "i32": np.int32, "i64": np.int64, "i1": np.bool_}
EXTENTS = [1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 23, 33, 37]
MAX_POINT_COUNT = 3000
TABLE_SIZE = 11


@dataclass(frozen=True)
class RandomSchedules:
    seed: int

    def cost(self, site):
        return random.Random(f"{self.seed} {site.schedule.schedule}").random() if site.schedule else 1.0


@dataclass
class Operand:
    indices: list[dict[int, int]]
    """For each dimension, the coefficient of each loop."""
    element: str
    shape: list[int]
    is_dynamic: list[bool]

    @property
    def type(self):
        sizes = ["?" if dynamic else size for size, dynamic in zip(self.shape, self.is_dynamic, strict=True)]
        return f"tensor<{''.join(f'{size}x' for size in sizes)}{self.element}>"

    def format_map(self, loop_count):
        indices = [" + ".join(f"d{loop} * {factor}" for loop, factor in index.items()) for index in self.indices]
        return f"affine_map<({', '.join(f'd{loop}' for loop in range(loop_count))}) -> ({', '.join(indices)})>"


def create_case(seed, element=None):
    """Return the text of a module whose `@main` is one linalg.generic, and its arguments."""
    rng = random.Random(seed)
    loop_count = rng.choice([1, 2, 2, 3, 3, 3, 4, 5])
    extents = [MAX_POINT_COUNT + 1]
    while math.prod(extents) > MAX_POINT_COUNT:
        extents = rng.choices(EXTENTS, k=loop_count)
    loops = list(range(loop_count))
    parallel = rng.sample(loops, rng.randint(max(0, loop_count - 2), loop_count) or rng.randint(0, 1))
    dynamic_loops = {loop for loop in loops if rng.random() < 0.5} if rng.random() < 0.4 else set()
    element = element or rng.choice(["f32"] * 6 + ["f64", "f16", "bf16", "i8", "i32", "i64"])

    def create_operand(indices, operand_element=element):
        shape = [1 + sum(factor * (extents[loop] - 1) for loop, factor in index.items()) for index in indices]
        return Operand(indices, operand_element, shape, [not dynamic_loops.isdisjoint(index) for index in indices])

    def create_input(required_loops, operand_element=element):
        chosen = [loop for loop in rng.sample(loops, loop_count) if loop in required_loops or rng.random() < 0.6]
        return create_operand([{loop: 1} for loop in chosen], operand_element)

    inputs = [create_input(set(loops) - set(parallel)), create_input(())]
    if loop_count > 1 and rng.random() < 0.4:
        first, second, *others = rng.sample(loops, loop_count)
        indices = [{loop: 1} for loop in others if rng.random() < 0.7]
        indices.insert(rng.randint(0, len(indices)), {first: rng.choice([1, 2, 2, 3]), second: 1})
        inputs[1] = create_operand(indices)
    inputs += [create_input((), "i1"), create_input((), "i32")]
    outputs = [create_operand([{loop: 1} for loop in rng.sample(parallel, len(parallel))])]
    if rng.random() < 0.15:
        outputs.append(create_operand([{loop: 1} for loop in rng.sample(parallel, len(parallel))]))
    table = Operand([], element, [TABLE_SIZE, max(extents)], [rng.random() < 0.3] * 2)
    operands = [*inputs, *outputs]

    prologue, initial_values = [], [f"%a{len(inputs) + position}" for position in range(len(outputs))]
    if rng.random() < 0.5:
        prologue.append(f"%one = arith.constant {'1.0' if 'f' in element else '1'} : {element}")
        prologue.append(
            f"%filled = linalg.fill ins(%one : {element}) outs(%a4 : {outputs[0].type}) -> {outputs[0].type}"
        )
        initial_values[0] = "%filled"
    result_types = ", ".join(output.type for output in outputs)
    text = f"""
    func.func @main({", ".join(f"%a{n}: {operand.type}" for n, operand in enumerate(operands))}, %table: {table.type})
        -> ({result_types}) {{
      {"\n".join(prologue)}
      %r:{len(outputs)} = linalg.generic {{
          indexing_maps = [{", ".join(operand.format_map(loop_count) for operand in operands)}],
          iterator_types = [{", ".join('"parallel"' if loop in parallel else '"reduction"' for loop in loops)}]}}
          ins(%a0, %a1, %a2, %a3 : {", ".join(operand.type for operand in inputs)})
          outs({", ".join(initial_values)} : {result_types}) {{
      ^body({", ".join(f"%x{n}: {operand.element}" for n, operand in enumerate(operands))}):
        {"\n".join(create_body(rng, element, loop_count, len(outputs), table))}
      }} -> ({result_types})
      return {", ".join(f"%r#{n}" for n in range(len(outputs)))} : {result_types}
    }}"""
    return text, [
        create_array(np.random.default_rng([seed, n]), operand) for n, operand in enumerate([*operands, table])
    ]


def create_body(rng, element, loop_count, output_count, table):
    """`%x0` and `%x1` are inputs, `%x2` is a flag, `%x3` is a row of `%table`, and the outputs follow."""
    suffix = "f" if "f" in element else "i"
    lines, right = [], "%x1"
    if rng.random() < 0.3:
        lines.append(f"%squared = arith.mul{suffix} %x1, %x1 : {element}")
        right = "%squared"
    if rng.random() < 0.2:
        lines.append(f"%selected = arith.select %x2, {right}, %x0 : {element}")
        right = "%selected"
    if rng.random() < 0.25:
        lines += [
            f"%size = arith.constant {TABLE_SIZE + 1} : i32",
            "%is_inside = arith.cmpi ult, %x3, %size : i32",
            "%zero = arith.constant 0 : i32",
            "%is_positive = arith.cmpi sgt, %x3, %zero : i32",
            'cf.assert %is_inside, "the row is too large"',
            'cf.assert %is_positive, "the row is not positive"',
            "%divided = arith.divsi %size, %x3 : i32",
            "%limit = arith.constant 10 : i32",
            "%clamped = arith.minsi %divided, %limit : i32",
            "%row = arith.index_cast %clamped : i32 to index",
            f"%column = linalg.index {rng.randrange(loop_count)} : index",
            f"%entry = tensor.extract %table[%row, %column] : {table.type}",
            f"%gathered = arith.sub{suffix} {right}, %entry : {element}",
        ]
        right = "%gathered"
    if rng.random() < 0.15:
        lines += [
            f"%position = linalg.index {rng.randrange(loop_count)} : index",
            "%limit_index = arith.constant 5 : index",
            "%is_early = arith.cmpi ult, %position, %limit_index : index",
            f"%masked = arith.select %is_early, %x0, {right} : {element}",
        ]
        right = "%masked"
    lines.append(f"%product = arith.mul{suffix} %x0, {right} : {element}")
    lines.append(f"%sum = arith.add{suffix} %x4, %product : {element}")
    if output_count == 1:
        return [*lines, f"linalg.yield {'%sum' if rng.random() < 0.9 else '%product'} : {element}"]
    lines.append(f"%maximum = arith.{'maximumf' if suffix == 'f' else 'maxsi'} %x5, %sum : {element}")
    return [*lines, f"linalg.yield %sum, %maximum : {element}, {element}"]


def create_array(rng, operand):
    if operand.element == "i1":
        return np.asarray(rng.random(operand.shape) < 0.5)
    values = rng.normal(size=operand.shape) if "f" in operand.element else rng.integers(1, TABLE_SIZE, operand.shape)
    return np.asarray(values).astype(DTYPES[operand.element])
