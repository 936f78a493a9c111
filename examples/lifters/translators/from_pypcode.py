"""Translates Ghidra's P-code. pypcode has no evaluator."""

from functools import cache
from typing import Any

import pypcode

import ir
from ir import Expr, Program, Unsupported
from protocol import ADDRESS, FLAGS, Undecoded, registers, serve
from space import Cell, Space

BINARY = {
    "INT_ADD": "add",
    "INT_SUB": "sub",
    "INT_MULT": "mul",
    "INT_DIV": "udiv",
    "INT_SDIV": "sdiv",
    "INT_REM": "urem",
    "INT_SREM": "srem",
    "INT_AND": "and",
    "INT_OR": "or",
    "INT_XOR": "xor",
    "BOOL_AND": "and",
    "BOOL_OR": "or",
    "BOOL_XOR": "xor",
    "PIECE": "concat",
}
SHIFTS = {"INT_LEFT": "shl", "INT_RIGHT": "lshr", "INT_SRIGHT": "ashr"}
RELATIONS = {
    "INT_EQUAL": "eq",
    "INT_NOTEQUAL": "ne",
    "INT_LESS": "ult",
    "INT_LESSEQUAL": "ule",
    "INT_SLESS": "slt",
    "INT_SLESSEQUAL": "sle",
}


@cache
def context(bits: int) -> Any:
    return pypcode.Context(f"x86:LE:{bits}:default")


@cache
def offsets(bits: int) -> dict[str, int]:
    known = context(bits).registers
    return {name: known[name.upper().replace("_BASE", "_OFFSET")].offset for name in registers(bits)}


class Translation:
    def __init__(self, operations: list[Any], bits: int) -> None:
        self.program = Program(bits)
        self.flags = {offsets(bits)[flag]: flag for flag in FLAGS}
        # A flag takes a byte, which is kept in a temporary beside it.
        modelled = {offsets(bits)[name]: Cell(name, width) for name, width in registers(bits).items() if width > 1}
        nodes = [node for operation in operations for node in (operation.output, *operation.inputs) if node]
        self.spaces = {
            name: Space(name, cells, [(node.offset, node.size) for node in nodes if node.space.name == name])
            for name, cells in (("register", modelled), ("unique", {}))
        }
        for offset in sorted(self.flags.keys() & {node.offset for node in nodes if node.space.name == "register"}):
            self.spaces["register"].write(self.program, offset, ir.zero_extend(ir.var(self.flags[offset], 1), 8))

    def read(self, node: Any) -> Expr:
        if node.space.name == "const":
            return ir.const(node.offset, 8 * node.size)
        if node.space.name == "ram":
            return self.program.load(ir.const(node.offset, 64), 8 * node.size)
        return self.spaces[node.space.name].read(node.offset, node.size)

    def write(self, node: Any, value: Expr) -> None:
        if value.width != 8 * node.size:
            raise Unsupported("P-code whose sizes do not agree")
        if node.space.name == "ram":
            self.program.store(ir.const(node.offset, 64), value)
            return
        self.spaces[node.space.name].write(self.program, node.offset, value)
        if node.space.name == "register" and node.offset in self.flags:
            self.program.assign(self.flags[node.offset], ir.is_not_zero(self.read(node)))

    def operation(self, index: int, operation: Any) -> None:
        name, inputs = operation.opcode.name, operation.inputs
        if name in ("BRANCH", "CBRANCH", "CALL"):
            condition = ir.is_not_zero(self.read(inputs[1])) if name == "CBRANCH" else None
            if inputs[0].space.name == "const":
                distance = (inputs[0].offset + 2**31) % 2**32 - 2**31
                self.program.jump(str(index + distance), condition)
            else:
                self.program.end(inputs[0].offset, condition)
        elif name in ("BRANCHIND", "CALLIND", "RETURN"):
            self.program.end(self.read(inputs[0]))
        elif name in ("LOAD", "STORE") and inputs[0].getSpaceFromConst().name != "ram":
            raise Unsupported(f"{name} outside memory")
        elif name == "STORE":
            self.program.store(self.read(inputs[1]), self.read(inputs[2]))
        elif name == "LOAD":
            self.write(operation.output, self.program.load(self.read(inputs[1]), 8 * operation.output.size))
        elif name == "CALLOTHER":
            # Locks order accesses between processors, and change no value.
            if inputs[0].getUserDefinedOpName() not in ("LOCK", "UNLOCK"):
                raise Unsupported("an opaque operation (CALLOTHER)")
        elif name == "SUBPIECE":
            rest = ir.shift("lshr", self.read(inputs[0]), ir.const(8 * inputs[1].offset, 16))
            self.write(operation.output, ir.resize(rest, 8 * operation.output.size))
        elif name != "IMARK":
            self.write(operation.output, self.value(name, 8 * operation.output.size, *map(self.read, inputs)))

    def value(self, name: str, width: int, *inputs: Expr) -> Expr:
        first, last = inputs[0], inputs[-1]
        match name:
            case "COPY":
                return first
            case "INT_ZEXT":
                return ir.zero_extend(first, width)
            case "INT_SEXT":
                return ir.sign_extend(first, width)
            case "INT_NEGATE":
                return ir.invert(first)
            case "INT_2COMP":
                return ir.negate(first)
            case "BOOL_NEGATE":
                return ir.binary("xor", first, ir.const(1, width))
            case "POPCOUNT":
                return ir.count_ones(self.program.hold(first), width)
            case "LZCOUNT":
                return ir.resize(self.program.count_zeros(first, leading=True), width)
            case "INT_CARRY":
                return ir.zero_extend(ir.binary("ult", ir.binary("add", first, last), first), width)
            case "INT_SCARRY" | "INT_SBORROW":
                wide = (ir.sign_extend(operand, first.width + 1) for operand in inputs)
                exact = self.program.hold(ir.binary("add" if name == "INT_SCARRY" else "sub", *wide))
                return ir.zero_extend(ir.binary("xor", *ir.lanes(exact, 1)[:2]), width)
            case _ if name in BINARY:
                return ir.binary(BINARY[name], first, last)
            case _ if name in SHIFTS:
                return ir.shift(SHIFTS[name], first, last)
            case _ if name in RELATIONS:
                return ir.zero_extend(ir.compare(RELATIONS[name], first, last), width)
        raise Unsupported(name)


def translate(code: bytes, bits: int) -> Program:
    try:
        operations = context(bits).translate(code, ADDRESS, max_instructions=1).ops
    except (pypcode.BadDataError, pypcode.UnimplError, pypcode.LowlevelError) as error:
        raise Undecoded(type(error).__name__) from error
    if not operations:
        raise Undecoded("no P-code")
    translation = Translation(operations, bits)
    for index, operation in enumerate(operations):
        translation.program.label(str(index))
        translation.operation(index, operation)
    translation.program.label(str(len(operations)))
    translation.program.end(ADDRESS + operations[0].inputs[0].size)
    return translation.program


if __name__ == "__main__":
    serve(translate)
