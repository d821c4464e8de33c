"""Makes docs/game.svg, a short animation, from a real game against bots. It needs tmux.

cargo build --release && python3 docs/picture.py
"""

import html
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

COLUMNS, ROWS, WIDTH, HEIGHT = 120, 35, 8, 16
FRAMES, FRAME_SECONDS = 24, 0.2
DOCS = Path(__file__).resolve().parent
# The quarters that each block character fills, by column and row.
BLOCKS = {"▀": {(0, 0), (1, 0)}, "▌": {(0, 0), (0, 1)}, "▘": {(0, 0)}}
# A character, its ink, its paper, and whether it is bold.
Cell = tuple[str, str, str, bool]


def play(binary: str, home: str) -> list[str]:
    """Hosts a match, lets three bots and a few keys loose on it, and returns some screens."""
    variables = {f"XDG_{kind}_HOME": home for kind in ("DATA", "STATE", "CONFIG")} | {
        "COLORTERM": "truecolor"
    }

    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-S", f"{home}/tmux", "-f", os.devnull, *arguments]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    host = f"{binary} host --listen 127.0.0.1:0 --no-ssh --name you --stages 3 --theme dark"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), host)
    try:
        for keys, seconds in [
            ("", 2),
            ("cj\rjj\r", 1),
            ("cj\rj\r", 1),
            ("cj\rj\r", 1),
            ("tgood luck\r\r", 22),
            ("n", 1),
        ]:
            tmux("send-keys", "-l", keys)
            time.sleep(seconds)
        screens = []
        for _ in range(FRAMES):
            screens.append(tmux("capture-pane", "-p", "-e", "-N"))
            time.sleep(FRAME_SECONDS)
        return screens
    finally:
        tmux("kill-server")


def colour(numbers: Iterator[int]) -> str:
    """Reads the rest of a true colour or of one of xterm's 256."""
    if next(numbers) == 2:
        parts = [next(numbers) for _ in range(3)]
    elif (index := next(numbers)) >= 232:
        parts = [8 + 10 * (index - 232)] * 3
    else:
        parts = [level and 55 + 40 * level for level in ((index - 16) // step % 6 for step in (36, 6, 1))]
    return "#" + bytes(parts).hex()


def cells(screen: str) -> dict[tuple[int, int], Cell]:
    """By row and column."""
    found, ink, paper, bold, inverse, x, y = {}, "", "", False, False, 0, 0
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", screen, re.DOTALL):
        numbers = (int(code) for code in codes.split(";") if code)
        for number in numbers:
            ink = colour(numbers) if number == 38 else ink
            paper = colour(numbers) if number == 48 else paper
            bold = number == 1 or (bold and number not in (0, 22))
            inverse = number == 7 or (inverse and number not in (0, 27))
        if character.strip("\n"):
            found[y, x] = (character, paper, ink, bold) if inverse else (character, ink, paper, bold)
        x, y = (0, y + 1) if character == "\n" else (x + len(character), y)
    return found


def shapes(changed: dict[tuple[int, int], Cell]) -> str:
    """One path for each colour, and one text for each row and style."""
    paths: dict[str, str] = {}
    texts: dict[tuple[int, str, bool], list[tuple[int, str]]] = {}
    for half in (0, 1):
        fills = [
            (y, 2 * x + side, ink if (side, half) in BLOCKS.get(character, ()) else paper)
            for (y, x), (character, ink, paper, _) in changed.items()
            for side in (0, 1)
        ]
        for (y, _, fill), run in groupby(enumerate(fills), lambda it: (it[1][0], it[1][1] - it[0], it[1][2])):
            columns = [x for _, (_, x, _) in run]
            left, width = columns[0] * WIDTH // 2, len(columns) * WIDTH // 2
            top = y * HEIGHT + half * HEIGHT // 2
            paths[fill] = paths.get(fill, "") + f"M{left} {top}h{width}v{HEIGHT // 2}h-{width}z"
    for (y, x), (character, ink, _, bold) in changed.items():
        if character != " " and character not in BLOCKS:
            texts.setdefault((y, ink, bold), []).append((x, character))
    parts = [f'<path fill="{fill}" d="{path}"/>' for fill, path in paths.items()]
    for (y, ink, bold), row in texts.items():
        places, text = " ".join(str(x * WIDTH) for x, _ in row), html.escape("".join(it for _, it in row))
        weight = ' font-weight="bold"' if bold else ""
        parts.append(f'<text x="{places}" y="{y * HEIGHT + 12}" fill="{ink}"{weight}>{text}</text>')
    return "".join(parts)


def layers(screens: list[str]) -> Iterator[str]:
    """Each screen is what it changes, laid over those before it when its time comes."""
    shown: dict[tuple[int, int], Cell] = {}
    timing = f'calcMode="discrete" dur="{FRAMES * FRAME_SECONDS:.1f}s" repeatCount="indefinite"'
    for number, screen in enumerate(map(cells, screens)):
        body = shapes({place: cell for place, cell in screen.items() if shown.get(place) != cell})
        start = number / FRAMES
        appear = f'<animate attributeName="opacity" values="0;1" keyTimes="0;{start:.3f}" {timing}/>'
        yield f"<g>{appear}{body}</g>" if number else body
        shown = screen


def main(binary: str = str(DOCS.parent / "target/release/sweepers")) -> None:
    with tempfile.TemporaryDirectory() as home:
        body = "\n".join(layers(play(binary, home)))
    size = f'viewBox="0 0 {COLUMNS * WIDTH} {ROWS * HEIGHT}" width="{COLUMNS * WIDTH}"'
    style = 'font-family="DejaVu Sans Mono,Menlo,monospace" font-size="13.3" shape-rendering="crispEdges"'
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>\n{body}\n</svg>\n'
    (DOCS / "game.svg").write_text(svg)


if __name__ == "__main__":
    main(*sys.argv[1:])
