"""Print the product of matrices, from left to right. Matrix i has SIZES[i] rows and SIZES[i + 1] columns."""

import sys
from itertools import pairwise


def chain(sizes: list[int]) -> str:
    kinds = [f"tensor<{rows}x{columns}xf32>" for rows, columns in pairwise(sizes)]
    lines = ["%zero = arith.constant 0.0 : f32"]
    left, left_kind = "%m0", kinds[0]
    for i in range(1, len(kinds)):
        kind = f"tensor<{sizes[0]}x{sizes[i + 1]}xf32>"
        lines += [
            f"%empty{i} = tensor.empty() : {kind}",
            f"%start{i} = linalg.fill ins(%zero : f32) outs(%empty{i} : {kind}) -> {kind}",
            f"%p{i} = linalg.matmul ins({left}, %m{i} : {left_kind}, {kinds[i]}) outs(%start{i} : {kind}) -> {kind}",
        ]
        left, left_kind = f"%p{i}", kind
    arguments = ", ".join(f"%m{i}: {kind}" for i, kind in enumerate(kinds))
    body = "".join(f"  {line}\n" for line in [*lines, f"return {left} : {left_kind}"])
    return f"func.func @main({arguments}) -> {left_kind} {{\n{body}}}\n"


if __name__ == "__main__":
    print(chain(list(map(int, sys.argv[1:]))), end="")
