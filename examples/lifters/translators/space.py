"""Maps storage that a lifter addresses by the byte, such as its register file, to variables."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import ir
from ir import Expr, Program


class Cell(NamedTuple):
    name: str
    width: int


class Space:
    def __init__(self, name: str, registers: dict[int, Cell], accesses: Iterable[tuple[int, int]]) -> None:
        """`registers` has the modelled ones by offset. `accesses` has the offset and size of every read and write."""
        self.cells = dict(registers)
        taken = {byte for offset, cell in registers.items() for byte in range(offset, offset + cell.width // 8)}
        spans = [*accesses, *((offset, cell.width // 8) for offset, cell in registers.items())]
        edges = sorted({edge for offset, size in spans for edge in (offset, offset + size)})
        for start, end in pairwise(edges):
            if start not in taken:
                self.cells[start] = Cell(f"{name} {start:x}", 8 * (end - start))
        self.offsets = sorted(self.cells, reverse=True)

    def read(self, offset: int, size: int) -> Expr:
        parts = self.parts(offset, size)
        return ir.fold("concat", (ir.extract(ir.var(*cell), low, width) for cell, _, low, width in parts))

    def write(self, program: Program, offset: int, value: Expr) -> None:
        parts = list(self.parts(offset, value.width // 8))
        value = program.hold(value) if len(parts) > 1 else value
        for cell, start, low, width in parts:
            old, top = ir.var(*cell), low + width
            pieces = [ir.extract(old, top, cell.width - top), ir.extract(value, start, width), ir.extract(old, 0, low)]
            program.assign(cell.name, ir.fold("concat", (piece for piece in pieces if piece.width)))

    def parts(self, offset: int, size: int) -> Iterator[tuple[Cell, int, int, int]]:
        """For each cell in a span, the highest first: the overlap's first bit in the span and in it, and its width."""
        for start in self.offsets:
            cell = self.cells[start]
            first, end = max(start, offset), min(start + cell.width // 8, offset + size)
            if first < end:
                yield cell, 8 * (first - offset), 8 * (first - start), 8 * (end - first)
