"""Translates Triton's expressions, and evaluates with its concrete execution.

Triton lifts an instruction in a concrete state, and some of that state can end up in the result. So it is lifted in
several, and taken only if they give the same expressions.
"""

import random
from functools import cache
from typing import Any

from triton import ARCH, AST_NODE, EXCEPTION, MODE, Instruction, TritonContext

import ir
from ir import Expr, Program, Unsupported
from protocol import ADDRESS, State, Undecoded, registers, serve

SYMBOLIC = (MODE.MEMORY_ARRAY, MODE.SYMBOLIZE_LOAD, MODE.SYMBOLIZE_STORE, MODE.SYMBOLIZE_INDEX_ROTATION)
KINDS = {getattr(AST_NODE, name): name for name in dir(AST_NODE) if name.isupper()}
BINARY = {"BV" + name.upper(): name for name in ("sub", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr")}
FOLDED = {"BV" + name.upper(): name for name in ("add", "mul", "and", "or", "xor")}
FOLDED |= {"LAND": "and", "LOR": "or", "CONCAT": "concat"}
RELATIONS = {"BV" + (kind + name).upper(): kind + name for kind in "us" for name in ("lt", "le", "gt", "ge")}
RELATIONS |= {"EQUAL": "eq", "IFF": "eq", "DISTINCT": "ne"}

# Triton takes the addresses of the stack from the concrete state, so such instructions are lifted for one stack only.
STACK = {"sp": 0x7654_3210, "bp": 0x7654_4320}


def new_context(bits: int) -> Any:
    return TritonContext(ARCH.X86_64 if bits == 64 else ARCH.X86)


def register(context: Any, name: str) -> Any:
    return context.getRegister(name.removesuffix("_base"))


@cache
def modelled_within(bits: int) -> dict[str, str]:
    """The modelled register in each of Triton's widest ones. A flag stands alone."""
    context = new_context(bits)
    return {
        name if width == 1 else context.getParentRegister(register(context, name)).getName(): name
        for name, width in registers(bits).items()
    }


@cache
def samples(bits: int) -> list[dict[str, int]]:
    """States to lift in. With every flag both ways, and registers both equal and not, few branches stay hidden."""
    draw = random.Random(0).getrandbits
    widths = registers(bits)
    return [
        {name: draw(width) | 1 for name, width in widths.items()},
        {name: draw(width) >> 1 for name, width in widths.items()},
        dict.fromkeys(widths, 0),
    ]


def process(context: Any, code: bytes) -> tuple[Any, int]:
    instruction = Instruction(ADDRESS, code)
    try:
        fault = context.processing(instruction)
    except TypeError as error:
        raise Undecoded(str(error)) from error
    if fault == EXCEPTION.FAULT_UD:
        raise Undecoded("no semantics")
    return instruction, fault


class Lift:
    def __init__(self, code: bytes, bits: int, values: dict[str, int]) -> None:
        self.context = context = new_context(bits)
        for mode in SYMBOLIC:
            context.setMode(mode, True)
        for whole, name in modelled_within(bits).items():
            context.setConcreteRegisterValue(register(context, name), values[name])
            context.symbolizeRegister(context.getRegister(whole), name)
        instruction, self.fault = process(context, code)
        self.expressions = instruction.getSymbolicExpressions()
        self.text = [str(expression.getAst()) for expression in self.expressions]


class Translation:
    def __init__(self, bits: int) -> None:
        self.program, self.bits = Program(bits), bits
        self.done: dict[object, Expr] = {}

    def value(self, node: Any) -> Expr:
        node = resolve(node)
        kind, width = KINDS[node.getType()], node.getBitvectorSize()
        if kind == "BV":
            return ir.const(node.evaluate(), width)
        # Triton's hashes are weak, so the concrete value must agree too.
        key = (node.getHash(), width, node.evaluate())
        if key not in self.done:
            self.done[key] = self.program.hold(self.operation(node, kind, width))
        return self.done[key]

    def operation(self, node: Any, kind: str, width: int) -> Expr:
        children = node.getChildren()
        match kind:
            case "VARIABLE":
                name = node.getSymbolicVariable().getAlias()
                low = ir.var(name, registers(self.bits)[name])
                rest = width - low.width
                return ir.binary("concat", ir.unsupported("the upper part of a vector", rest), low) if rest else low
            case "SELECT":
                address = self.value(children[1])
                byte = self.program.load(address, 8)
                for target, stored in self.stores(children[0]):
                    byte = self.program.hold(ir.ite(ir.binary("eq", target, address), stored, byte))
                return byte
            case "EXTRACT":
                return ir.extract(self.value(children[2]), children[1].getInteger(), width)
            case "ZX":
                return ir.zero_extend(self.value(children[1]), width)
            case "SX":
                return ir.sign_extend(self.value(children[1]), width)
            case "BVROL" | "BVROR":
                rotate = ir.rotate_left if kind == "BVROL" else ir.rotate_right
                return rotate(self.value(children[0]), ir.const(children[1].getInteger() % width, width))
        return combine(kind, [self.value(child) for child in children])

    def stores(self, array: Any) -> list[tuple[Expr, Expr]]:
        """The address and value of each byte that was put in the array, the oldest first."""
        array = resolve(array)
        if array.getType() == AST_NODE.ARRAY:
            return []
        older, address, byte = array.getChildren()
        return [*self.stores(older), (self.value(address), self.value(byte))]

    def finish(self, expressions: list[Any]) -> Program:
        """Every expression is of the state before, so all are computed before any is assigned."""
        results, memory = {}, None
        for expression in expressions:
            if expression.getAst().getType() == AST_NODE.STORE:
                memory = expression.getAst()
            elif expression.isRegister():
                results[expression.getOrigin().getName()] = self.value(expression.getAst())
        for address, byte in self.stores(memory) if memory is not None else []:
            self.program.store(address, byte)
        for whole, name in modelled_within(self.bits).items():
            if whole in results:
                self.program.assign(name, ir.extract(results[whole], 0, registers(self.bits)[name]))
        self.program.end(results.get("rip") or results.get("eip") or ir.unsupported("Triton saw a fault", self.bits))
        return self.program


def resolve(node: Any) -> Any:
    while node.getType() == AST_NODE.REFERENCE:
        node = node.getSymbolicExpression().getAst()
    return node


def combine(kind: str, operands: list[Expr]) -> Expr:
    first, last = operands[0], operands[-1]
    match kind:
        case "ITE":
            return ir.ite(*operands)
        case "BVNOT" | "LNOT":
            return ir.invert(first)
        case "BVNEG":
            return ir.negate(first)
        case "BSWAP":
            return ir.fold("concat", reversed(ir.lanes(first, 8)))
        case "BVSMOD":
            rest = ir.binary("srem", first, last)
            is_opposed = ir.binary("and", ir.is_not_zero(rest), ir.binary("xor", ir.sign(rest), ir.sign(last)))
            return ir.ite(is_opposed, ir.binary("add", rest, last), rest)
        case _ if kind in BINARY:
            return ir.binary(BINARY[kind], first, last)
        case _ if kind in FOLDED:
            return ir.fold(FOLDED[kind], operands)
        case _ if kind in RELATIONS:
            return ir.compare(RELATIONS[kind], first, last)
    raise Unsupported(kind)


def translate(code: bytes, bits: int) -> Program:
    stack = {("r" if bits == 64 else "e") + name: value for name, value in STACK.items()}
    pointer, frame = stack.items()
    for fixed in ({}, dict([pointer]), dict([pointer, frame])):
        lifts = [Lift(code, bits, values | fixed) for values in samples(bits)]
        lifts = [lift for lift in lifts if lift.fault == EXCEPTION.NO_FAULT] or lifts
        if all(lift.text == lifts[0].text for lift in lifts):
            translation = Translation(bits)
            for name, value in fixed.items():
                translation.program.assume(ir.binary("eq", ir.var(name, bits), ir.const(value, bits)))
            return translation.finish(lifts[0].expressions)
    raise Unsupported("the expressions depend on the concrete state")


def evaluate(code: bytes, bits: int, state: State) -> State:
    context = new_context(bits)
    for name, value in state.registers.items():
        context.setConcreteRegisterValue(register(context, name), value)
    for address, byte in state.memory.items():
        # In 32-bit mode an access that runs past the top does not wrap round, as it does in the expressions.
        for alias in {address, (address + 2**bits) % 2**64}:
            context.setConcreteMemoryValue(alias, byte)
    instruction, _ = process(context, code)
    after = {name: context.getConcreteRegisterValue(register(context, name)) for name in registers(bits)}
    after["next"] = context.getConcreteRegisterValue(context.getRegister("rip" if bits == 64 else "eip"))
    stores = [(access.getAddress(), access.getSize()) for access, _ in instruction.getStoreAccess()]
    written = [(start + offset) % 2**64 for start, size in stores for offset in range(size)]
    return State(after, {address % 2**bits: context.getConcreteMemoryValue(address) for address in written})


if __name__ == "__main__":
    serve(translate, evaluate)
