"""Translates miasm's IR, and evaluates with its symbolic engine on concrete values."""

from functools import cache, lru_cache
from typing import Any

from miasm.analysis.machine import Machine
from miasm.core.bin_stream import bin_stream_str
from miasm.core.locationdb import LocationDB
from miasm.expression.expression import ExprId, ExprInt
from miasm.expression.simplifications_explicit import simp_flags
from miasm.ir.symbexec import SymbolicExecutionEngine

import ir
from ir import Expr, Program, Unsupported
from protocol import ADDRESS, State, Undecoded, registers, serve

FOLDED = {"+": "add", "*": "mul", "&": "and", "|": "or", "^": "xor"}
BINARY = {"-": "sub", "<<": "shl", ">>": "lshr", "a>>": "ashr", "udiv": "udiv", "sdiv": "sdiv"}
BINARY |= {"umod": "urem", "smod": "srem"}
RELATIONS = {"==": "eq", "<u": "ult", "<=u": "ule", "<s": "slt", "<=s": "sle"}
FAULTS = "exception_flags"

machine = cache(lambda bits: Machine(f"x86_{bits}"))


def our_name(name: str) -> str:
    return "sf" if name == "nf" else name.lower()


def their_name(name: str, width: int) -> str:
    return "nf" if name == "sf" else name if width == 1 else name.upper()


def segment_base(selector: Any) -> str | None:
    """The register with the base of a segment. The others begin at 0."""
    return {"FS": "fs_base", "GS": "gs_base"}.get(str(selector))


class Lift:
    def __init__(self, code: bytes, bits: int) -> None:
        self.places = LocationDB()
        self.lifter = machine(bits).lifter(self.places)
        self.graph = self.lifter.new_ircfg()
        try:
            instruction = machine(bits).mn.dis(bin_stream_str(code, base_address=ADDRESS), bits, ADDRESS)
            if instruction.dstflow():
                instruction.dstflow2label(self.places)
            self.entry = self.lifter.add_instr_to_ircfg(instruction, self.graph)
        except Exception as error:  # miasm fails with errors of many kinds.
            raise Undecoded(type(error).__name__) from error

    def address(self, place: Any) -> int | None:
        """`None` for a block within the instruction."""
        offset: int | None = self.places.get_location_offset(place)
        return offset


lift = lru_cache(maxsize=1)(Lift)


class Translation:
    def __init__(self, lifted: Lift, bits: int) -> None:
        self.lifted, self.program, self.bits = lifted, Program(bits), bits
        # miasm keeps one object for equal expressions. These are the values within one set of assignments.
        self.done: dict[Any, Expr] = {}

    def value(self, expr: Any) -> Expr:
        if expr.is_int():
            return ir.const(int(expr), expr.size)
        if expr not in self.done:
            self.done[expr] = self.program.hold(self.compute(expr))
        return self.done[expr]

    def compute(self, expr: Any) -> Expr:
        if expr.is_id():
            return ir.var(our_name(expr.name), expr.size)
        if expr.is_loc():
            address = self.lifted.address(expr.loc_key)
            return ir.unsupported("a block as a value", expr.size) if address is None else ir.const(address, expr.size)
        if expr.is_mem():
            return self.program.load(self.value(expr.ptr), expr.size)
        if expr.is_slice():
            return ir.extract(self.value(expr.arg), expr.start, expr.size)
        if expr.is_compose():
            return ir.fold("concat", map(self.value, reversed(expr.args)))
        if expr.is_cond():
            return ir.ite(ir.is_not_zero(self.value(expr.cond)), self.value(expr.src1), self.value(expr.src2))
        if expr.op == "segm":
            base, offset = segment_base(expr.args[0]), ir.resize(self.value(expr.args[1]), self.bits)
            return ir.binary("add", ir.var(base, self.bits), offset) if base else offset
        # miasm spells out its own operations on flags.
        if (explicit := simp_flags(None, expr)) is not expr:
            return self.value(explicit)
        return self.operation(expr.op, expr.size, [self.value(operand) for operand in expr.args])

    def operation(self, name: str, width: int, operands: list[Expr]) -> Expr:
        first, last = operands[0], operands[-1]
        match name:
            case "-" if len(operands) == 1:
                return ir.negate(first)
            case "<<<":
                return ir.rotate_left(first, last)
            case ">>>":
                return ir.rotate_right(first, last)
            case "parity":
                return ir.invert(ir.fold("xor", ir.lanes(first, 1)[-8:]))
            case "cntleadzeros" | "cnttrailzeros":
                return self.program.count_zeros(first, leading=name == "cntleadzeros")
            case _ if name.startswith("zeroExt_"):
                return ir.zero_extend(first, width)
            case _ if name.startswith("signExt_"):
                return ir.sign_extend(first, width)
            case _ if name in FOLDED:
                return ir.fold(FOLDED[name], operands)
            case _ if name in BINARY:
                return ir.binary(BINARY[name], first, last)
            case _ if name in RELATIONS:
                return ir.compare(RELATIONS[name], first, last)
        raise Unsupported(name)

    def exits(self, target: Any, condition: Expr) -> list[tuple[Expr, Expr | str]]:
        """Where a block goes, to an address or a label. The first whose condition holds is taken."""
        if target.is_cond():
            taken = ir.binary("and", condition, ir.is_not_zero(self.value(target.cond)))
            return self.exits(target.src1, taken) + self.exits(target.src2, condition)
        is_within = target.is_loc() and self.lifted.address(target.loc_key) is None
        return [(condition, str(target.loc_key) if is_within else self.value(target))]

    def block(self, block: Any) -> None:
        program, exits = self.program, []
        program.label(str(block.loc_key))
        for assignments in block:
            # They are simultaneous, so every value is computed before any is assigned.
            self.done.clear()
            effects = []
            for target, source in sorted(assignments.items()):
                if target == self.lifted.lifter.IRDst:
                    exits = self.exits(source, ir.const(1, 1))
                else:
                    effects.append((target, self.value(target.ptr) if target.is_mem() else None, self.value(source)))
            for target, address, value in effects:
                if address:
                    program.store(address, value)
                elif target.name == FAULTS:
                    program.assume(ir.invert(ir.is_not_zero(value)))
                else:
                    program.assign(our_name(target.name), value)
        for condition, goal in exits:
            if isinstance(goal, str):
                program.jump(goal, condition)
            else:
                program.end(goal, condition)
        program.end(ir.unsupported("a block without an exit", self.bits))


def translate(code: bytes, bits: int) -> Program:
    lifted = lift(code, bits)
    translation = Translation(lifted, bits)
    translation.program.assign(FAULTS, ir.const(0, 32))
    translation.program.jump(str(lifted.entry))
    for block in lifted.graph.blocks.values():
        translation.block(block)
    return translation.program


def number(expr: Any) -> int:
    if not expr.is_int():
        raise Unsupported("miasm's evaluator gives no number")
    return int(expr)


class Engine(SymbolicExecutionEngine):  # type: ignore[misc]
    def __init__(self, lifter: Any, bits: int, state: State) -> None:
        self.bits, self.before = bits, state
        self.written: dict[int, int] = {}
        self.names = {name: ExprId(their_name(name, width), width) for name, width in registers(bits).items()}
        known = {symbol: ExprInt(state.registers.get(name, 0), symbol.size) for name, symbol in self.names.items()}
        super().__init__(lifter, known | {ExprId(FAULTS, 32): ExprInt(0, 32)})

    def addresses(self, access: Any) -> list[int]:
        pointer, base = access.ptr, 0
        if pointer.is_op("segm"):
            pointer, base = pointer.args[1], self.before.registers.get(segment_base(pointer.args[0]) or "", 0)
        return [(base + number(pointer) + offset) % 2**self.bits for offset in range(access.size // 8)]

    def mem_read(self, access: Any) -> Any:
        memory = self.before.memory | self.written
        data = bytes(memory.get(address, 0) for address in self.addresses(access))
        return ExprInt(int.from_bytes(data, "little"), access.size)

    def mem_write(self, access: Any, value: Any) -> None:
        self.written.update(
            zip(self.addresses(access), number(value).to_bytes(access.size // 8, "little"), strict=True)
        )


def evaluate(code: bytes, bits: int, state: State) -> State:
    lifted = lift(code, bits)
    engine = Engine(lifted.lifter, bits, state)
    target = engine.eval_updt_irblock(lifted.graph.blocks[lifted.entry])
    while target.is_loc():
        target = engine.eval_updt_irblock(lifted.graph.blocks[target.loc_key])
    after = {name: number(engine.symbols.read(symbol)) for name, symbol in engine.names.items()}
    return State(after | {"next": number(target)}, engine.written)


if __name__ == "__main__":
    serve(translate, evaluate)
