"""Builds programs in the JSON form that src/ir/syntax.rs reads."""

from collections.abc import Iterable
from functools import reduce
from typing import NamedTuple


class Unsupported(Exception):
    """The lifter gave something that the translator cannot express."""


class Expr(NamedTuple):
    json: object
    width: int


def const(value: int, width: int) -> Expr:
    return Expr({"const": [f"{value % (1 << width):x}", width]}, width)


def var(name: str, width: int) -> Expr:
    return Expr({"var": [name, width]}, width)


def unsupported(reason: str, width: int) -> Expr:
    return Expr({"unsupported": [reason, width]}, width)


def binary(operator: str, left: Expr, right: Expr) -> Expr:
    width = 1 if operator in ("eq", "ult", "slt") else left.width + (right.width if operator == "concat" else 0)
    return Expr({"binary": [operator, left.json, right.json]}, width)


def fold(operator: str, operands: Iterable[Expr]) -> Expr:
    """Joins operands with an associative operator. The tree is balanced, since JSON may nest only so deep."""
    parts = list(operands)
    half = len(parts) // 2
    return binary(operator, fold(operator, parts[:half]), fold(operator, parts[half:])) if half else parts[0]


def invert(value: Expr) -> Expr:
    return Expr({"not": value.json}, value.width)


def negate(value: Expr) -> Expr:
    return binary("sub", const(0, value.width), value)


def extract(value: Expr, low: int, width: int) -> Expr:
    return value if (low, width) == (0, value.width) else Expr({"extract": [value.json, low, width]}, width)


def zero_extend(value: Expr, width: int) -> Expr:
    return value if width == value.width else Expr({"zero_extend": [value.json, width]}, width)


def sign_extend(value: Expr, width: int) -> Expr:
    return Expr({"sign_extend": [value.json, width]}, width)


def resize(value: Expr, width: int) -> Expr:
    return zero_extend(value, width) if width > value.width else extract(value, 0, width)


def ite(condition: Expr, then: Expr, otherwise: Expr) -> Expr:
    return Expr({"ite": [condition.json, then.json, otherwise.json]}, then.width)


def sign(value: Expr) -> Expr:
    return extract(value, value.width - 1, 1)


def is_not_zero(value: Expr) -> Expr:
    return value if value.width == 1 else invert(binary("eq", value, const(0, value.width)))


def compare(relation: str, left: Expr, right: Expr) -> Expr:
    """`relation` is eq or ne, or u or s followed by lt, le, gt or ge."""
    if relation in ("eq", "ult", "slt"):
        return binary(relation, left, right)
    if relation == "ne":
        return invert(binary("eq", left, right))
    less = relation[0] + "lt"
    return {
        "gt": binary(less, right, left),
        "le": invert(binary(less, right, left)),
        "ge": invert(binary(less, left, right)),
    }[relation[1:]]


def shift(operator: str, value: Expr, count: Expr) -> Expr:
    """A shift by a count of any width."""
    width = max(value.width, count.width)
    wide = sign_extend(value, width) if operator == "ashr" else zero_extend(value, width)
    return extract(binary(operator, wide, zero_extend(count, width)), 0, value.width)


def rotate_left(value: Expr, count: Expr) -> Expr:
    count = binary("urem", count, const(value.width, count.width))
    rest = binary("sub", const(value.width, count.width), count)
    return binary("or", binary("shl", value, count), binary("lshr", value, rest))


def rotate_right(value: Expr, count: Expr) -> Expr:
    width = const(value.width, count.width)
    return rotate_left(value, binary("sub", width, binary("urem", count, width)))


def lanes(value: Expr, width: int) -> list[Expr]:
    """The parts of a value, the highest first."""
    return [extract(value, low, width) for low in reversed(range(0, value.width, width))]


def count_ones(value: Expr, width: int) -> Expr:
    return resize(fold("add", (zero_extend(bit, value.width.bit_length()) for bit in lanes(value, 1))), width)


class Program:
    """A list of statements in the making."""

    def __init__(self, address_width: int) -> None:
        self.address_width = address_width
        self.statements: list[object] = []

    def assign(self, name: str, value: Expr) -> None:
        self.statements.append({"assign": [name, value.json]})

    def hold(self, value: Expr) -> Expr:
        """A temporary with the value as it is now."""
        name = f"%{len(self.statements)}"
        self.assign(name, value)
        return var(name, value.width)

    def load(self, address: Expr, width: int) -> Expr:
        return Expr({"load": [resize(address, self.address_width).json, width]}, width)

    def store(self, address: Expr, value: Expr) -> None:
        self.statements.append({"store": [resize(address, self.address_width).json, value.json]})

    def label(self, name: str) -> None:
        self.statements.append({"label": name})

    def jump(self, label: str, condition: Expr | None = None) -> None:
        self.statements.append({"jump": [(condition or const(1, 1)).json, label]})

    def assume(self, condition: Expr) -> None:
        self.statements.append({"assume": condition.json})

    def end(self, address: Expr | int, condition: Expr | None = None) -> None:
        onward = f"%{len(self.statements)}"
        if condition:
            self.jump(onward, invert(condition))
        target = const(address, self.address_width) if isinstance(address, int) else address
        self.statements.append({"end": resize(target, self.address_width).json})
        if condition:
            self.label(onward)

    def count_zeros(self, value: Expr, *, leading: bool) -> Expr:
        """How many zeros lie at one end of a value. That is all of them, if it is 0."""
        bits = lanes(self.hold(value), 1)
        numbered = list(enumerate(bits if leading else bits[::-1]))
        return reduce(
            lambda further, bit: self.hold(ite(bit[1], const(bit[0], value.width), further)),
            reversed(numbered),
            const(value.width, value.width),
        )
