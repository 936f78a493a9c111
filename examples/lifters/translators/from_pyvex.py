"""Translates Valgrind's VEX. pyvex has no evaluator, and the helpers that compute its flags are C."""

import re
from typing import Any

import pyvex

import ir
from ir import Expr, Program, Unsupported
from protocol import ADDRESS, FLAGS, Undecoded, registers, serve
from space import Cell, Space

ARCHES = {32: pyvex.ARCH_X86, 64: pyvex.ARCH_AMD64}
LAZY = "VEX computes flags lazily"
BINARY = {"Add": "add", "Sub": "sub", "Mul": "mul", "And": "and", "Or": "or", "Xor": "xor"}
SHIFTS = {"Shl": "shl", "Shr": "lshr", "Sar": "ashr"}
EXTEND = {"U": ir.zero_extend, "S": ir.sign_extend}


def scalar(program: Program, name: str, width: int, operands: list[Expr]) -> Expr:
    first, last = operands[0], operands[-1]
    match re.sub(r"V?\d+", "#", name):
        case "Not#":
            return ir.invert(first)
        case "#to#" | "#Uto#":
            return ir.resize(first, width)
        case "#Sto#":
            return ir.sign_extend(first, width)
        case "#HIto#":
            return ir.extract(first, width, width)
        case "#HLto#":
            return ir.binary("concat", first, last)
        case "Set#lo#":
            return ir.binary("concat", ir.extract(first, last.width, width - last.width), last)
        case "CmpEQ#" | "CasCmpEQ#":
            return ir.compare("eq", first, last)
        case "CmpNE#" | "CasCmpNE#" | "ExpCmpNE#":
            return ir.compare("ne", first, last)
        case "CmpLT#S" | "CmpLT#U" | "CmpLE#S" | "CmpLE#U":
            return ir.compare((name[-1] + name[3:5]).lower(), first, last)
        case "MullS#" | "MullU#":
            return ir.binary("mul", *(EXTEND[name[4]](operand, width) for operand in operands))
        case "DivModS#to#" | "DivModU#to#" if first.width == 2 * last.width:
            divisor, kind = EXTEND[name[6]](last, first.width), name[6].lower()
            halves = (ir.extract(ir.binary(kind + part, first, divisor), 0, last.width) for part in ("rem", "div"))
            return ir.binary("concat", *halves)
        case "Clz#" | "Ctz#":
            return program.count_zeros(first, leading=name.startswith("Clz"))
        case shape if shape[:-1] in BINARY:
            return ir.binary(BINARY[shape[:-1]], first, last)
        case shape if shape[:-1] in SHIFTS:
            return ir.shift(SHIFTS[shape[:-1]], first, last)
    raise Unsupported(name)


def vector(name: str, operands: list[Expr]) -> Expr | None:
    """Operations lane by lane, with names such as Add8x16 and CmpGT32Sx4."""
    parts = re.fullmatch(r"(\D+)(\d+)([SU]?)x\d+", name)
    if not parts or len(operands) != 2:
        return None
    action, width, kind = parts[1], int(parts[2]), parts[3].lower()
    if action in ("ShlN", "ShrN", "SarN"):
        return ir.fold("concat", (ir.shift(SHIFTS[action[:3]], x, operands[1]) for x in ir.lanes(operands[0], width)))
    if operands[0].width != operands[1].width:
        return None
    pairs = list(zip(*(ir.lanes(operand, width) for operand in operands), strict=True))
    match action:
        case "Add" | "Sub" | "Mul":
            results = [ir.binary(BINARY[action], x, y) for x, y in pairs]
        case "CmpEQ" | "CmpGT":
            results = [ir.sign_extend(ir.compare(kind + action[3:].lower(), x, y), width) for x, y in pairs]
        case "Min" | "Max":
            results = [ir.ite(ir.compare(kind + ("lt" if action == "Min" else "gt"), x, y), x, y) for x, y in pairs]
        case "InterleaveHI":
            results = [lane for pair in pairs[: len(pairs) // 2] for lane in pair]
        case "InterleaveLO":
            results = [lane for pair in pairs[len(pairs) // 2 :] for lane in pair]
        case _:
            return None
    return ir.fold("concat", results)


class Translation:
    def __init__(self, block: Any, bits: int) -> None:
        self.program, self.types = Program(bits), block.tyenv
        offset = ARCHES[bits].get_register_offset
        # The bases of segments are registers only in 64-bit mode.
        modelled = {
            offset(name): Cell(name, width)
            for name, width in registers(bits).items()
            if width > 1 and not name.endswith("_base")
        }
        if bits == 64:
            modelled |= {offset(f"{name}_const"): Cell(f"{name}_base", 64) for name in ("fs", "gs")}
        self.direction, self.lazy = offset("dflag"), range(offset("cc_op"), offset("cc_ndep") + 1)
        self.x87_tags = offset("fptag")
        accesses = [(get.offset, self.width(get) // 8) for get in block.expressions if get.tag == "Iex_Get"]
        accesses += [(put.offset, self.width(put.data) // 8) for put in block.statements if put.tag == "Ist_Put"]
        self.registers = Space("guest", modelled, accesses)

    def width(self, expr: Any) -> int:
        return int(expr.result_size(self.types))

    def value(self, expr: Any) -> Expr:
        width = self.width(expr)
        match expr.tag:
            case "Iex_Const" if expr.con.type.startswith(("Ity_I", "Ity_V")):
                return ir.const(expr.con.value, width)
            case "Iex_RdTmp":
                return ir.var(f"t{expr.tmp}", width)
            case "Iex_Get" if expr.offset == self.direction:
                return ir.ite(ir.var("df", 1), ir.const(-1, width), ir.const(1, width))
            case "Iex_Get" if expr.offset in self.lazy:
                return ir.unsupported(LAZY, width)
            case "Iex_Get":
                return self.registers.read(expr.offset, width // 8)
            case "Iex_Load":
                return self.program.load(self.value(expr.addr), width)
            case "Iex_ITE":
                return ir.ite(self.value(expr.cond), self.value(expr.iftrue), self.value(expr.iffalse))
            case "Iex_CCall":
                is_flag = re.search("calculate_(condition|[er]flags)", expr.cee.name)
                return ir.unsupported(LAZY if is_flag else expr.cee.name, width)
            case "Iex_Unop" | "Iex_Binop":
                name, operands = expr.op.removeprefix("Iop_"), [self.value(operand) for operand in expr.args]
                return vector(name, operands) or scalar(self.program, name, width, operands)
        raise Unsupported(expr.tag)

    def statement(self, statement: Any) -> None:
        program = self.program
        match statement.tag:
            case "Ist_IMark" | "Ist_NoOp" | "Ist_AbiHint" | "Ist_MBE":
                pass
            case "Ist_WrTmp":
                program.assign(f"t{statement.tmp}", self.value(statement.data))
            case "Ist_Put" if statement.offset == self.direction:
                program.assign("df", ir.sign(self.value(statement.data)))
            case "Ist_Put" if statement.offset in self.lazy:
                for flag in FLAGS:
                    if flag != "df":
                        program.assign(flag, ir.unsupported(LAZY, 1))
            case "Ist_Put":
                self.registers.write(program, statement.offset, self.value(statement.data))
            case "Ist_PutI" if statement.descr.base == self.x87_tags:
                pass  # Every MMX instruction sets them, and they are not modelled.
            case "Ist_Store":
                program.store(self.value(statement.addr), self.value(statement.data))
            case "Ist_CAS" if statement.expdHi is None:
                address, expected = self.value(statement.addr), self.value(statement.expdLo)
                old = program.hold(program.load(address, expected.width))
                program.assign(f"t{statement.oldLo}", old)
                program.store(address, ir.ite(ir.binary("eq", old, expected), self.value(statement.dataLo), old))
            case "Ist_Exit" if statement.jumpkind.startswith("Ijk_Sig"):
                program.assume(ir.invert(self.value(statement.guard)))
            case "Ist_Exit" if statement.jumpkind == "Ijk_Boring":
                program.end(statement.dst.value, self.value(statement.guard))
            case "Ist_Exit":
                raise Unsupported(statement.jumpkind)
            case _:
                raise Unsupported(statement.tag)


def translate(code: bytes, bits: int) -> Program:
    try:
        block = pyvex.lift(code, ADDRESS, ARCHES[bits], max_inst=1, opt_level=0)
    except pyvex.PyVEXError as error:
        raise Undecoded(type(error).__name__) from error
    if block.jumpkind not in ("Ijk_Boring", "Ijk_Call", "Ijk_Ret", "Ijk_Yield"):
        raise Undecoded(block.jumpkind)
    translation = Translation(block, bits)
    for statement in block.statements:
        translation.statement(statement)
    translation.program.end(translation.value(block.next))
    return translation.program


if __name__ == "__main__":
    serve(translate)
