"""Plays a match against one of the server's bots, prints the final table, and reviews the game.

pip install grpcio grpcio-tools
python examples/against_bot.py 127.0.0.1:50051

It uses only the stubs that it generates from ../proto, and knows no rules: it opens cells at random.
"""

import random
import secrets
import sys
import time
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped, import-not-found, unused-ignore]

sys.path.append(str(Path(__file__).resolve().parent.parent / "proto"))
pb, rpc = grpc.protos_and_services("sweepers/v1/game.proto")
coach_pb, coach_rpc = grpc.protos_and_services("sweepers/v1/coach.proto")

AUTH = [("authorization", f"Bearer {secrets.token_hex(32)}")]
SECONDS_PER_MOVE = 0.3


def start_match(game: Any) -> str:
    """Makes a room with the suggested rules of versus, for one stage on the smallest board."""
    presets = game.ListPresets(pb.ListPresetsRequest())
    settings = next(rules for rules in presets.suggested if rules.mode == pb.MODE_VERSUS)
    board = presets.presets[0]
    settings.MergeFrom(pb.Settings(width=board.width, height=board.height, mines=board.mines, stages=1))
    room: str = game.CreateRoom(pb.CreateRoomRequest(settings=settings), metadata=AUTH).room
    game.Join(pb.JoinRequest(room=room, name="script"), metadata=AUTH)
    game.AddBot(pb.AddBotRequest(room=room, level=pb.BOT_LEVEL_MEDIUM), metadata=AUTH)
    game.Start(pb.StartRequest(room=room), metadata=AUTH)
    return room


def play(game: Any, room: str) -> Any:
    """Plays until the game has its results, and returns those. A longer program would use Watch."""
    while True:
        snapshot = game.GetRoom(pb.GetRoomRequest(room=room), metadata=AUTH).snapshot
        if snapshot.results:
            return snapshot.results
        me = next(player for player in snapshot.players if player.id == snapshot.you)
        if me.may_move and me.wait_ms == 0:
            hidden = [
                (x, y) for y, row in enumerate(snapshot.rows) for x, cell in enumerate(row) if cell == "#"
            ]
            x, y = random.choice(hidden)
            try:
                game.OpenCell(pb.OpenCellRequest(room=room, x=x, y=y), metadata=AUTH)
            except grpc.RpcError as refusal:
                # The bot may have ended the game meanwhile.
                if refusal.code() != grpc.StatusCode.FAILED_PRECONDITION:
                    raise
        time.sleep(SECONDS_PER_MOVE)


def print_review(game: Any, coach: Any, room: str) -> None:
    replay = game.ListReplays(pb.ListReplaysRequest(room=room), metadata=AUTH).replays[0]
    review = coach.GetReview(coach_pb.GetReviewRequest(replay_id=replay.id), metadata=AUTH)
    for move in review.moves:
        print(f"{move.x},{move.y}: {move.text}")
        for step in move.proof.steps:
            print(f"    {step.text}")
    print(*review.summary, sep="\n")


def main(server: str) -> None:
    with grpc.insecure_channel(server) as channel:
        game = rpc.GameServiceStub(channel)
        room = start_match(game)
        for result in play(game, room):
            print(f"{result.place}. {result.name}: {result.score} points")
        print_review(game, coach_rpc.CoachServiceStub(channel), room)


if __name__ == "__main__":
    try:
        main(sys.argv[1] if len(sys.argv) > 1 else "127.0.0.1:50051")
    except grpc.RpcError as refusal:
        sys.exit(refusal.details())
