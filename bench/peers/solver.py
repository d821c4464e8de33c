"""Times ms_toollib on the work that `sweepers-bench solver` sends on standard input."""

import json
import sys
import time
from collections.abc import Callable

import ms_toollib  # type: ignore[import-not-found, import-untyped, unused-ignore]

ROWS, COLUMNS, MINES = 16, 30, 99


def board_ms(count: int, generate: Callable[[], tuple[object, bool]]) -> float:
    """The mean time of a board, counting only those that the peer calls solvable."""
    began = time.perf_counter()
    solvable = sum(generate()[1] for _ in range(count))
    return (time.perf_counter() - began) * 1e3 / solvable


def main() -> None:
    work = json.load(sys.stdin)
    shape = (ROWS, COLUMNS, MINES, ROWS // 2, COLUMNS // 2)
    began = time.perf_counter()
    odds = [ms_toollib.cal_probability_onboard(position, MINES)[0] for position in work["positions"]]
    result = {
        "odds_ms": (time.perf_counter() - began) * 1e3 / len(odds),
        "odds": [[chance for row in rows for chance in row] for rows in odds],
        "retry_ms": board_ms(work["boards"], lambda: ms_toollib.laymine_solvable(*shape, 1_000_000)),
        "adjust_ms": board_ms(work["boards"], lambda: ms_toollib.laymine_solvable_adjust(*shape)),
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
