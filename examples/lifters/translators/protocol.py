"""The modelled state, and the lines of JSON that a translator reads and writes."""

import json
import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

from ir import Program, Unsupported

ADDRESS = 0x400000
FLAGS = ("cf", "pf", "af", "zf", "sf", "df", "of")


class Undecoded(Exception):
    """The lifter does not take the instruction."""


@dataclass
class State:
    """Whatever is not listed is 0."""

    registers: dict[str, int]
    memory: dict[int, int]


Translate = Callable[[bytes, int], Program]
# From the state before: every register and `next` afterwards, and the bytes that were written.
Evaluate = Callable[[bytes, int, State], State]


@cache
def registers(bits: int) -> dict[str, int]:
    """The width of each modelled register."""
    general = [("r" if bits == 64 else "e") + name for name in ("ax", "cx", "dx", "bx", "sp", "bp", "si", "di")]
    general += [f"r{number}" for number in range(8, bits // 4)]
    return {
        **dict.fromkeys([*general, "fs_base", "gs_base"], bits),
        **dict.fromkeys(FLAGS, 1),
        **{f"mm{number}": 64 for number in range(8)},
        **{f"xmm{number}": 128 for number in range(bits // 4)},
    }


def serve(translate: Translate, evaluate: Evaluate | None = None) -> None:
    """Answers requests until standard input ends."""
    # Lifters print, also from C, and that must not end up among the replies.
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        request = json.loads(line)
        code, bits = bytes.fromhex(request["hex"]), request.get("bits", 64)
        reply: object
        try:
            if "states" not in request:
                reply = {"program": translate(code, bits).statements}
            elif evaluate:
                reply = {"states": [write(evaluate(code, bits, read(state))) for state in request["states"]]}
            else:
                reply = {"unsupported": "the lifter has no evaluator"}
        except Undecoded as error:
            reply = {"undecoded": str(error)}
        except Unsupported as error:
            reply = {"unsupported": str(error)}
        print(json.dumps(reply), file=replies, flush=True)


def read(state: dict[str, dict[str, str]]) -> State:
    return State(
        {name: int(value, 16) for name, value in state["registers"].items()},
        {int(address, 16): int(byte, 16) for address, byte in state["memory"].items()},
    )


def write(state: State) -> dict[str, dict[str, str]]:
    return {
        "registers": {name: f"{value:x}" for name, value in state.registers.items() if value},
        "memory": {f"{address:x}": f"{byte:x}" for address, byte in state.memory.items()},
    }
