"""A bot that plays one stage of versus, co-op or a race. It compiles ../proto as it starts.

pip install grpcio grpcio-tools
python examples/bot.py 127.0.0.1:50051 lobby
"""

import random
import sys
import time
import uuid
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped, import-not-found, unused-ignore]

sys.path.append(str(Path(__file__).resolve().parent.parent / "proto"))
pb, rpc = grpc.protos_and_services("sweepers/v1/game.proto")

Cell = tuple[int, int]
PAUSE = 0.03  # Keeps within a server's usual 50 moves a second.


def choose(board: dict[Cell, str]) -> Cell:
    """A cell that one number shows to be safe, or else any that may be."""
    clues = [
        (int(shown), {(x + i, y + j) for i in (-1, 0, 1) for j in (-1, 0, 1)} & board.keys())
        for (x, y), shown in board.items()
        if shown.isdigit()
    ]
    clues = [(number, {cell for cell in block if not board[cell].isdigit()}) for number, block in clues]
    mines = {cell for number, hidden in clues if number == len(hidden) for cell in hidden}
    safe = [cell for number, hidden in clues if number == len(hidden & mines) for cell in hidden - mines]
    return random.choice(
        safe or [cell for cell, shown in board.items() if shown == "#" and cell not in mines]
    )


def insist(stub: Any, request: Any, auth: list[tuple[str, str]]) -> Any:
    """Repeats a move whose fate is unknown. Its request_id keeps it from being played twice."""
    for _ in range(30):
        try:
            return stub.OpenCell(request, metadata=auth, timeout=10)
        except grpc.RpcError as refusal:
            if refusal.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED):
                raise
            time.sleep(1)
    sys.exit("the server does not answer")


def play(stub: Any, room: str) -> None:
    joined = stub.Join(pb.JoinRequest(room=room, bot=True), timeout=10)
    auth = [("authorization", f"Bearer {joined.token}")]
    stage, score, wanted = joined.snapshot.progress.stage, 0, 0
    board: dict[Cell, str] = {}
    for message in stub.Watch(pb.WatchRequest(room=room), metadata=auth):
        if message.HasField("snapshot"):
            version, progress = message.snapshot.version, message.snapshot.progress
            board = {(x, y): c for y, row in enumerate(message.snapshot.rows) for x, c in enumerate(row)}
        elif message.HasField("delta"):
            version = message.delta.version
            progress = message.delta.progress if message.delta.HasField("progress") else progress
            board |= {(x, run.y): c for run in message.delta.cells for x, c in enumerate(run.cells, run.x)}
        else:
            continue  # Newer servers may send other events.
        if progress.stage != stage or progress.phase in (pb.PHASE_CLEARED, pb.PHASE_LOST):
            break
        if version < wanted or progress.phase not in (pb.PHASE_READY, pb.PHASE_PLAYING):
            continue
        time.sleep(PAUSE)
        x, y = choose(board)
        request = pb.OpenCellRequest(room=room, x=x, y=y, stage=stage, request_id=uuid.uuid4().hex)
        try:
            reply = insist(stub, request, auth)
        except grpc.RpcError as refusal:
            print(refusal.details())
            break
        score, wanted = reply.score, reply.version
        if reply.outcome in (pb.OUTCOME_MINE, pb.OUTCOME_CLEARED):
            break
    print(f"finished with {score} points")
    stub.Leave(pb.LeaveRequest(room=room), metadata=auth, timeout=10)


if __name__ == "__main__":
    server, room = [*sys.argv[1:], *["127.0.0.1:50051", "lobby"][len(sys.argv) - 1 :]]
    with grpc.insecure_channel(server) as channel:
        play(rpc.GameServiceStub(channel), room)
