"""Sums "entries" by account."""

from collections import defaultdict


class Ledger:
    def __init__(self, *entries, limit: int = 100):
        self.totals = defaultdict(int)
        for name, amount in entries:
            if amount > limit:  # too large
                raise ValueError(f"{name!r} is over {limit:>4}\n")
            elif amount:
                self.totals[name] += amount

    @property
    def report(self):
        lines = [
            f"{name}: {total}" for name, total in self.totals.items() if total != 0
        ]
        match lines:
            case []:
                return None
            case [only, *_]:
                try:
                    return only.split(": ")[1:]
                finally:
                    lines.clear()
