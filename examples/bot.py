"""A bot for any mode. It plays one stage, or in a refereed room every stage until it loses its seat.

pip install grpcio grpcio-tools
python examples/bot.py 127.0.0.1:50051 lobby   # Plays as SWEEPERS_TOKEN, if that is set.

It compiles ../proto as it starts.
"""

import functools
import os
import random
import secrets
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped, import-not-found, unused-ignore]

sys.path.append(str(Path(__file__).resolve().parent.parent / "proto"))
pb, rpc = grpc.protos_and_services("sweepers/v1/game.proto")

Cell = tuple[int, int]
Code = grpc.StatusCode
TRIES = 30
BATCH = 20  # A server's usual rate limit lets this many moves through at once.


@functools.cache
def around(cell: Cell) -> frozenset[Cell]:
    return frozenset((cell[0] + i, cell[1] + j) for i in (-1, 0, 1) for j in (-1, 0, 1))


def choose(board: dict[Cell, str], seeks_mines: bool) -> list[Cell]:
    """The cells that single numbers show to be worth opening, or else one that may be."""
    closed = {cell for cell, shown in board.items() if not shown.isdigit()}
    clues = [(int(shown), around(cell) & closed) for cell, shown in board.items() if shown.isdigit()]
    mines = {cell for cell in closed if board[cell] in "XAB"}
    mines |= {cell for number, near in clues if number == len(near) for cell in near}
    safe = {cell for number, near in clues if number == len(near & mines) for cell in near - mines}
    wanted, unwanted = (mines, safe) if seeks_mines else (safe, mines)
    hidden = [cell for cell in closed - unwanted if board[cell] == "#"]
    return [cell for cell in hidden if cell in wanted][:BATCH] or random.sample(hidden, min(len(hidden), 1))


class Seat:
    """One player's calls, and the room as their feed has shown it."""

    def __init__(self, stub: Any, room: str, token: str) -> None:
        self.stub, self.room, self.auth = stub, room, [("authorization", f"Bearer {token}")]
        # With a token of the bot's own, even the first Join is safe to repeat.
        self.take(self.call("Join", bot=True).snapshot)

    def call(self, method: str, **fields: Any) -> Any:
        """Repeats a call through an outage or a rate limit."""
        request = getattr(pb, f"{method}Request")(room=self.room, **fields)
        for _ in range(TRIES):
            try:
                return getattr(self.stub, method)(request, metadata=self.auth, timeout=20)
            except grpc.RpcError as refusal:
                if refusal.code() not in (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.RESOURCE_EXHAUSTED):
                    raise
                why = refusal.details()
                time.sleep(0.5)
        sys.exit(why)

    def take(self, snapshot: Any) -> None:
        self.id, self.settings = snapshot.you, snapshot.settings
        self.board = {(x, y): shown for y, row in enumerate(snapshot.rows) for x, shown in enumerate(row)}
        self.fold(pb.Delta(version=snapshot.version, progress=snapshot.progress, players=snapshot.players))

    def fold(self, delta: Any) -> None:
        self.version = delta.version
        self.board |= {(x, run.y): shown for run in delta.cells for x, shown in enumerate(run.cells, run.x)}
        if delta.HasField("progress"):
            self.progress = delta.progress
        for player in delta.players:
            if player.id == self.id:
                self.me, self.thaws_at = player, time.monotonic() + player.wait_ms / 1000

    def changes(self) -> Iterator[None]:
        """Follows the feed, and reconnects with Watch, never with Join."""
        failures = 0
        while failures < TRIES:
            try:
                for message in self.stub.Watch(pb.WatchRequest(room=self.room), metadata=self.auth):
                    failures = 0
                    if message.HasField("snapshot"):
                        self.take(message.snapshot)
                    elif message.HasField("delta"):  # Newer servers may send other events.
                        self.fold(message.delta)
                    yield
            except grpc.RpcError as refusal:
                if refusal.code() not in (Code.UNAVAILABLE, Code.RESOURCE_EXHAUSTED):
                    raise
            failures += 1
            time.sleep(1)
        sys.exit("the server does not answer")

    def is_done(self) -> bool:
        """Whether nothing is left to do on this stage."""
        return self.progress.phase in (pb.PHASE_CLEARED, pb.PHASE_LOST) or self.me.out or self.me.place > 0

    def can_move(self) -> bool:
        return bool(self.me.may_move)

    def move(self) -> int:
        """Returns the version at which the feed will show it."""
        moves = [pb.Move(x=x, y=y) for x, y in choose(self.board, self.settings.mode == pb.MODE_FLAGS)]
        # No message tells that a freeze is over, and the server's clock may be behind this one.
        for _ in range(TRIES if self.me.wait_ms else 1):
            time.sleep(max(0, self.thaws_at - time.monotonic()))
            try:
                # The id keeps a repeat from being played twice, and the stage from landing on the next board.
                ids = {"stage": self.progress.stage, "request_id": secrets.token_hex(8)}
                return int(self.call("Play", moves=moves, **ids).version) if moves else 0
            except grpc.RpcError as refusal:
                if refusal.code() not in (Code.ABORTED, Code.FAILED_PRECONDITION):
                    raise
                if refusal.code() == Code.ABORTED:
                    break
                self.thaws_at = time.monotonic() + 0.05
        return 0  # The room has moved on, as the feed is about to tell.


def play(seat: Seat) -> None:
    stage, wanted = seat.progress.stage, 0
    for _ in seat.changes():
        if not seat.id:
            return
        if not seat.settings.refereed and (seat.progress.stage != stage or seat.is_done()):
            break
        if seat.version >= wanted and seat.can_move():
            wanted = seat.move()
    print(f"finished with {seat.me.score} points")
    seat.call("Leave")


if __name__ == "__main__":
    server, room = [*sys.argv[1:], *["127.0.0.1:50051", "lobby"][len(sys.argv) - 1 :]]
    token = os.environ.get("SWEEPERS_TOKEN") or secrets.token_hex(32)
    with grpc.insecure_channel(server) as channel:
        try:
            play(Seat(rpc.GameServiceStub(channel), room, token))
        except grpc.RpcError as refusal:
            sys.exit(refusal.details())
