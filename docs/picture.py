"""Makes docs/game.svg from a real game against bots. It needs tmux.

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
from pathlib import Path

COLUMNS, ROWS, WIDTH, HEIGHT = 80, 24, 10, 20
DOCS = Path(__file__).resolve().parent


def play(binary: str, home: str) -> str:
    """Hosts a match, lets three bots and a few keys loose on it, and returns the screen."""
    variables = {f"XDG_{kind}_HOME": home for kind in ("DATA", "STATE", "CONFIG")} | {
        "COLORTERM": "truecolor"
    }

    def tmux(*arguments: str) -> str:
        command = ["tmux", "-u", "-S", f"{home}/tmux", "-f", os.devnull, *arguments]
        return subprocess.check_output(command, env=os.environ | variables, text=True)

    host = f"{binary} host --listen 127.0.0.1:0 --name you --stages 3 --theme dark"
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), host)
    try:
        for keys, seconds in [
            ("", 2),
            ("cjjj\r", 1),
            ("cjjj\r", 1),
            ("cjj\r", 1),
            ("tgood luck\r\r", 26),
            ("n", 1),
        ]:
            tmux("send-keys", "-l", keys)
            time.sleep(seconds)
        return tmux("capture-pane", "-p", "-e", "-N")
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


def shapes(screen: str) -> Iterator[str]:
    ink, paper, bold, inverse, x, y = "#d0d0d0", "#121212", False, False, 0, 0
    for codes, character in re.findall(r"\x1b\[([\d;]*)m|(.)", screen, re.DOTALL):
        numbers = (int(code) for code in codes.split(";") if code)
        for number in numbers:
            ink = colour(numbers) if number == 38 else ink
            paper = colour(numbers) if number == 48 else paper
            bold = number == 1 or (bold and number not in (0, 22))
            inverse = number == 7 or (inverse and number not in (0, 27))
        front, back = (paper, ink) if inverse else (ink, paper)
        if character.strip("\n") and back != "#121212":
            yield f'<rect x="{x * WIDTH}" y="{y * HEIGHT}" width="{WIDTH}" height="{HEIGHT}" fill="{back}"/>'
        if character.strip():
            weight = ' font-weight="bold"' if bold else ""
            yield f'<text x="{x * WIDTH}" y="{y * HEIGHT + 15}" fill="{front}"{weight}>{html.escape(character)}</text>'
        x, y = (0, y + 1) if character == "\n" else (x + len(character), y)


def main(binary: str = str(DOCS.parent / "target/release/sweepers")) -> None:
    with tempfile.TemporaryDirectory() as home:
        body = "\n".join(shapes(play(binary, home)))
    size = f'viewBox="0 0 {COLUMNS * WIDTH} {ROWS * HEIGHT}" width="{COLUMNS * WIDTH}"'
    style = 'font-family="DejaVu Sans Mono,Menlo,monospace" font-size="16.6" shape-rendering="crispEdges"'
    paper = '<rect width="100%" height="100%" fill="#121212"/>'
    (DOCS / "game.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>\n{paper}\n{body}\n</svg>\n'
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
