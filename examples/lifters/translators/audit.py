"""Checks a report's counterexamples for pypcode and pyvex, which have no evaluator, against angr's engines.

Usage: audit.py REPORT.json. The status is 1 if angr gives another value than a translator did.
"""

import json
import logging
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import angr
import archinfo

from protocol import ADDRESS, FLAGS, State, read, registers

ENGINES = {"pypcode": angr.engines.UberEnginePcode, "pyvex": angr.engines.UberEngine}


@cache
def architecture(lifter: str, bits: int) -> Any:
    if lifter == "pypcode":
        return archinfo.ArchPcode(f"x86:LE:{bits}:default")
    return archinfo.ArchAMD64() if bits == 64 else archinfo.ArchX86()


def run(lifter: str, code: bytes, bits: int, before: State) -> Any:
    """angr's state after the instruction."""
    arch = architecture(lifter, bits)
    project = angr.load_shellcode(code, arch, ADDRESS, ADDRESS, engine=ENGINES[lifter])
    zeros = {angr.options.ZERO_FILL_UNCONSTRAINED_MEMORY, angr.options.ZERO_FILL_UNCONSTRAINED_REGISTERS}
    state = project.factory.blank_state(addr=ADDRESS, add_options=zeros)
    for name in registers(bits):
        value = before.registers.get(name, 0)
        if lifter == "pyvex" and name == "df":
            state.regs.dflag = -1 if value else 1
        elif lifter == "pypcode" or name not in FLAGS:
            own = name.replace("_base", "_offset" if lifter == "pypcode" else "_const")
            if own in arch.registers:
                state.registers.store(own, value)
    for address, byte in before.memory.items():
        state.memory.store(address, bytes([byte]))
    successors = project.factory.successors(state, insn_bytes=code, size=len(code), num_inst=1, opt_level=0)
    (after,) = successors.flat_successors
    if after.addr == ADDRESS:
        raise NotImplementedError("angr stops at a backward branch within P-code")
    return after


def agrees(after: Any, output: str, value: str) -> bool:
    number = after.solver.eval
    if output == "memory":
        writes = [write.strip("[").split("]=") for write in value.split() if write != "unchanged"]
        return all(number(after.memory.load(int(address, 16), 1)) == int(byte, 16) for address, byte in writes)
    return bool(number(after.ip if output == "next" else after.registers.load(output)) == int(value, 16))


def main(report: Path) -> int:
    logging.disable()
    tally: Counter[tuple[str, str, str]] = Counter()
    for finding in json.loads(report.read_text())["findings"]:
        for lifter in sorted(ENGINES.keys() & finding["culprits"]):
            for output, example in finding["outputs"].items():
                if output == "address" or lifter not in example["values"]:
                    continue
                try:
                    after = run(lifter, bytes.fromhex(example["hex"]), example["bits"], read(example["state"]))
                    result = "same" if agrees(after, output, example["values"][lifter]) else "different"
                except Exception as error:  # angr fails with errors of many kinds.
                    result = f"no answer ({type(error).__name__})"
                tally[lifter, finding["evidence"], result] += 1
                if result != "same":
                    print(f"{lifter}, {output} of {example['hex']} ({example['disassembly']}): {result}")
    for key, count in sorted(tally.items()):
        print(*key, count, sep="\t")
    return int(any(result == "different" for _, _, result in tally))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
