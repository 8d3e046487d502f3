"""Prints seeded random expressions, each with what Python makes of it: TEXT, KIND, VALUE.

Usage: random_expressions.py SEED COUNT
"""

import ast
import math
import random
import sys

NAMES = {"a": 7, "b": -3, "zero": 0, "big": 2**62, "x": 2.5, "word": "float4"}
LEAVES = [*NAMES][:-1] + [
    "0",
    "1",
    "2",
    "3",
    "16",
    "1000",
    "0x1f",
    "1_024",
    "0.1",
    "2.0",
    "1e3",
    ".5",
    "True",
    "False",
]
FORMS = [
    *(f"# {operator} #" for operator in 3 * ["+", "-", "*", "/", "//", "%"]),
    *(
        f"# {operator} #"
        for operator in [
            "**",
            "<<",
            ">>",
            "&",
            "|",
            "^",
            "<",
            "<=",
            ">",
            ">=",
            "==",
            "!=",
            "and",
            "or",
        ]
    ),
    *("(#)", "(#)", "(#)", "(#)", "-#", "+#", "~#", "(not #)", "# < # <= #"),
    *("(# if # else #)", "# in [#, #]", "# not in (#, #)", "# in range(-4, 20, 3)"),
    *("min(#, #)", "max(#, #, #)", "abs(#)", "ceil_div(#, #)", "int(#)", "float(#)", "bool(#)"),
    *("round(#)", "math.floor(#)", "math.ceil(#)", "math.sqrt(#)", "[#, #, #][#]"),
    *("len(range(a, b, int(#) % 5 - 3))", "sum([int(#) % 9 * i for i in range(4) if i != (#)])"),
    *("max([i * j for i in (#, 2) for j in range(1, 3)])", "any([#, #])", "all([#, #])"),
    *("([#] + [1] < [#, 2])", "(list(range(3)) * 2)[#]", "(# if word == 'float4' else #)"),
    *("('at' in word + 's')", "(word < #)"),
]


def generate(rng, depth):
    if depth == 0 or rng.random() < 0.15:
        return rng.choice(LEAVES)
    first, *rest = rng.choice(FORMS).split("#")
    return first + "".join(generate(rng, depth - 1) + part for part in rest)


def fit(value):
    """warpfit has neither complex numbers nor integers of more than 64 bits."""
    if isinstance(value, complex) or (isinstance(value, int) and not -(2**63) <= value < 2**63):
        raise OverflowError
    return value


def power(base, exponent):
    if isinstance(base, int) and isinstance(exponent, int) and abs(base) > 1 and exponent > 64:
        raise OverflowError
    return base**exponent


def shift(value, bits):
    return value << (min(bits, 64) if isinstance(bits, int) else bits)


class Bounded(ast.NodeTransformer):
    """Passes each result through fit(), and keeps ** and << from filling the memory."""

    def generic_visit(self, node):
        node = super().generic_visit(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Pow | ast.LShift):
            name = "power" if isinstance(node.op, ast.Pow) else "shift"
            node = ast.Call(ast.Name(name, ast.Load()), [node.left, node.right], [])
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call):
            node = ast.Call(ast.Name("fit", ast.Load()), [node], [])
        return node


def ceil_div(a, b):
    return fit(a // b) + (a % b != 0)


def outcome(text):
    scope = {"math": math, "ceil_div": ceil_div, "fit": fit, "power": power, "shift": shift}
    tree = ast.fix_missing_locations(Bounded().visit(ast.parse(text, mode="eval")))
    try:
        value = eval(compile(tree, "", "eval"), scope | NAMES)
    except (ArithmeticError, TypeError, ValueError, IndexError, MemoryError):
        return "error", ""
    return ("real", repr(value)) if isinstance(value, float) else ("integer", int(value))


if __name__ == "__main__":
    rng = random.Random(int(sys.argv[1]))
    for _ in range(int(sys.argv[2])):
        text = generate(rng, 3)
        print(text, *outcome(text), sep="\t")
