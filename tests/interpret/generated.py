"""Seeded programs that mix structured ops with the ops that move data."""

import math
import random


def format_tensor_type(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = ["%half = arith.constant 0.5 : f32"]
        self.arguments = []
        self.values = []

    def generate_program(self, count):
        emitters = [
            self.emit_generic,
            self.emit_generic,
            self.emit_generic,
            self.emit_slices,
            self.emit_pad,
            self.emit_pack,
            self.emit_concat,
            self.emit_reshape,
        ]
        for step in range(count):
            emitters[step % len(emitters)]()
        names, types = (
            [name for name, _ in self.values],
            ", ".join(format_tensor_type(shape) for _, shape in self.values),
        )
        body = "\n".join([*self.lines, f"return {', '.join(names)} : {types}"])
        return f"func.func @main({', '.join(self.arguments)}) -> ({types}) {{\n{body}\n}}"

    def emit(self, text, shape):
        name = f"%v{len(self.values)}"
        self.lines.append(f"{name} = {text}")
        self.values.append((name, shape))
        return name

    def get_operand(self, shape):
        candidates = [name for name, value_shape in self.values if value_shape == shape]
        if candidates:
            return self.random.choice(candidates)
        self.arguments.append(f"%a{len(self.arguments)}: {format_tensor_type(shape)}")
        return self.arguments[-1].partition(":")[0]

    def choose_value(self):
        shapes = [shape for _, shape in self.values if shape and math.prod(shape) < 200] or [[3, 4]]
        shape = self.random.choice(shapes)
        return self.get_operand(shape), shape

    def sample_access(self, sizes, loops):
        """Return the results of a random indexing map, and the shape that they cover."""
        results = []
        for loop in loops:
            other = self.random.randrange(len(sizes))
            regular = [(f"d{loop}", sizes[loop])] * 5
            irregular = [
                (f"d{loop} * 2 + d{other}", 2 * sizes[loop] + sizes[other] - 2),
                (f"{sizes[loop] - 1} - d{loop}", sizes[loop]),
                (f"d{loop} floordiv 2", (sizes[loop] + 1) // 2),
                (f"(d{loop} + d{other}) mod 2", 2),
                ("0", 1),
            ]
            results.append(self.random.choice(regular + irregular))
        return [text for text, _ in results], [size for _, size in results]

    def emit_generic(self):
        sizes = [self.random.randint(1, 4) for _ in range(self.random.randint(1, 4))]
        loops = range(len(sizes))
        order = self.random.sample(loops, len(sizes))
        accesses = [([f"d{loop}" for loop in order], [sizes[loop] for loop in order])]
        written = self.random.sample(loops, self.random.randint(0, len(sizes)))
        accesses += [
            self.sample_access(sizes, order[: self.random.randint(0, len(sizes))]),
            self.sample_access(sizes, written),
        ]
        dims = ", ".join(f"d{loop}" for loop in loops)
        maps = ", ".join(f"affine_map<({dims}) -> ({', '.join(results)})>" for results, _ in accesses)
        iterators = ", ".join('"parallel"' if f"d{loop}" in accesses[2][0] else '"reduction"' for loop in loops)
        a, b, out = (self.get_operand(shape) for _, shape in accesses)
        types = [format_tensor_type(shape) for _, shape in accesses]
        # Subtracting the running value makes the result depend on the order of the iterations.
        self.emit(
            f"""linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}
            ins({a}, {b} : {types[0]}, {types[1]}) outs({out} : {types[2]}) {{
            ^bb0(%x: f32, %y: f32, %z: f32):
              %i = linalg.index {order[0]} : index
              %n = arith.index_cast %i : index to i32
              %f = arith.sitofp %n : i32 to f32
              %p = arith.{self.random.choice(["mulf", "addf", "maximumf"])} %x, %y : f32
              %q = arith.addf %p, %f : f32
              %r = arith.subf %q, %z : f32
              linalg.yield %r : f32
            }} -> {types[2]}""",
            accesses[2][1],
        )

    def emit_slices(self):
        source, shape = self.choose_value()
        offsets = [self.random.randrange(size) for size in shape]
        strides = [self.random.randint(1, 2) for _ in shape]
        axes = zip(shape, offsets, strides, strict=True)
        sizes = [self.random.randint(1, (size - offset - 1) // stride + 1) for size, offset, stride in axes]
        # MLIR 22 rejects the casts that IREE's build makes of a single element with a stride.
        strides = [stride if size > 1 else 1 for size, stride in zip(sizes, strides, strict=True)]
        reduced = [size for size in sizes if size != 1 or (math.prod(sizes) > 1 and self.random.random() < 0.5)]
        slice_text, whole, part = f"{offsets} {sizes} {strides}", format_tensor_type(shape), format_tensor_type(reduced)
        new, target = self.get_operand(reduced), self.get_operand(shape)
        self.emit(f"tensor.extract_slice {source}{slice_text} : {whole} to {part}", reduced)
        self.emit(f"tensor.insert_slice {new} into {target}{slice_text} : {part} into {whole}", shape)

    def emit_pad(self):
        source, shape = self.choose_value()
        low, high = ([self.random.randint(0, 2) for _ in shape] for _ in range(2))
        padded = [sum(sizes) for sizes in zip(low, shape, high, strict=True)]
        self.emit(
            f"""tensor.pad {source} low{low} high{high} {{
            ^bb0({", ".join(f"%i{axis}: index" for axis in range(len(shape)))}):
              %n = arith.index_cast %i{self.random.randrange(len(shape))} : index to i32
              %f = arith.sitofp %n : i32 to f32
              tensor.yield %f : f32
            }} : {format_tensor_type(shape)} to {format_tensor_type(padded)}""",
            padded,
        )

    def emit_pack(self):
        source, shape = self.choose_value()
        axes = self.random.sample(range(len(shape)), self.random.randint(1, min(2, len(shape))))
        tiles = {axis: self.random.randint(1, 3) for axis in axes}
        order = self.random.sample(range(len(shape)), len(shape))
        packed = [-(-shape[axis] // tiles.get(axis, 1)) for axis in order] + list(tiles.values())
        layout = f"outer_dims_perm = {order} inner_dims_pos = {axes} inner_tiles = {list(tiles.values())}"
        unpacked_type, packed_type, other = (
            format_tensor_type(shape),
            format_tensor_type(packed),
            self.get_operand(packed),
        )
        self.emit(
            f"linalg.pack {source} padding_value(%half : f32) {layout} into {other} : {unpacked_type} -> {packed_type}",
            packed,
        )
        self.emit(f"linalg.unpack {other} {layout} into {source} : {packed_type} -> {unpacked_type}", shape)

    def emit_concat(self):
        first, shape = self.choose_value()
        axis = self.random.randrange(len(shape))
        other, both = ([*shape[:axis], size, *shape[axis + 1 :]] for size in (2, shape[axis] + 2))
        types = f"({format_tensor_type(shape)}, {format_tensor_type(other)}) -> {format_tensor_type(both)}"
        self.emit(f"tensor.concat dim({axis}) {first}, {self.get_operand(other)} : {types}", both)

    def emit_reshape(self):
        source, shape = self.choose_value()
        if len(shape) > 1:
            flat, group, back = [math.prod(shape)], [list(range(len(shape)))], shape[::-1]
            name = self.emit(
                f"tensor.collapse_shape {source} {group} : {format_tensor_type(shape)} into {format_tensor_type(flat)}",
                flat,
            )
            types = f"{format_tensor_type(flat)} into {format_tensor_type(back)}"
            self.emit(f"tensor.expand_shape {name} {group} output_shape {back} : {types}", back)
