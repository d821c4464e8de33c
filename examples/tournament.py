"""Referees a competition among bots, prints a table, and writes every game to a CSV file.

pip install grpcio grpcio-tools
python examples/tournament.py boards --games 1000 "old=python examples/bot.py" "new=./my-bot"

Each bot's command gets the server and the room as two more arguments, and its token as
SWEEPERS_TOKEN. It must join, and play each stage that it is dealt. The bots run as you, with your
rights, so run only code that you trust.
"""

import argparse
import contextlib
import csv
import itertools
import math
import os
import random
import re
import secrets
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped, import-not-found, unused-ignore]

sys.path.append(str(Path(__file__).resolve().parent.parent / "proto"))
pb, rpc = grpc.protos_and_services("sweepers/v1/game.proto")
player_pb, player_rpc = grpc.protos_and_services("sweepers/v1/player.proto")

BOARDS = {"beginner": (9, 9, 10), "intermediate": (16, 16, 40), "expert": (30, 16, 99)}
POLL_S = 0.01
TRIES = 60
FORFEITS_TO_WITHDRAW = 3  # In a row. It then forfeits the rest of that series without being run.
MISSED_TURNS_TO_FORFEIT = 3


@dataclass
class Result:
    """One bot's part in one game, and a row of the CSV file."""

    game: int
    bot: str
    opponent: str
    won: int = 0
    score: int | None = None  # Cells, or in a duel mines. A game with a forfeit has none.
    forfeit: str = ""
    replay: str = ""


def call(method: Any, request: Any, token: str) -> Any:
    """Repeats a call through an outage or a rate limit."""
    for _ in range(TRIES - 1):
        try:
            return method(request, metadata=[("authorization", f"Bearer {token}")], timeout=20)
        except grpc.RpcError as refusal:
            if refusal.code() not in (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.RESOURCE_EXHAUSTED):
                raise
            time.sleep(0.5)
    return method(request, metadata=[("authorization", f"Bearer {token}")], timeout=20)


class Bot:
    """An entrant, and its process while it has one."""

    def __init__(self, number: int, text: str) -> None:
        named = re.fullmatch(r"(\w[\w.-]*)=(.*)", text)
        self.name, command = named.groups() if named else (f"bot-{number}", text)
        self.command, self.token = shlex.split(command), secrets.token_hex(32)
        self.process: subprocess.Popen[bytes] | None = None

    def start(self, server: str, room: str) -> None:
        try:
            self.process = subprocess.Popen(
                [*self.command, server, room],
                env=os.environ | {"SWEEPERS_TOKEN": self.token},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
            )
        except OSError as error:
            print(f"{self.name} cannot start: {error}", file=sys.stderr)

    def is_running(self) -> bool:
        return self.process is not None and self.process.poll() is None

    def stop(self) -> None:
        if self.process:
            # A command may be a script that starts the real bot.
            if sys.platform != "win32":
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(self.process.pid, signal.SIGKILL)
            self.process.kill()
            self.process.wait()
        self.process = None


class Series:
    """The games of one bot alone, or of one pair, in a room that only they can join."""

    def __init__(self, channel: Any, options: argparse.Namespace, bots: tuple[Bot, ...], seed: int) -> None:
        self.stub, self.options, self.bots = rpc.GameServiceStub(channel), options, bots
        self.token, self.room = secrets.token_hex(32), f"games-{secrets.token_hex(8)}"
        self.ids: dict[Bot, int] = {}
        profile = player_rpc.PlayerServiceStub(channel).GetProfile
        tags = [call(profile, player_pb.GetProfileRequest(), bot.token).profile.tag for bot in bots]
        self.call("CreateRoom", settings=settings(options), seed=seed, invited_tags=tags)

    def call(self, method: str, token: str = "", **request: Any) -> Any:
        message = getattr(pb, f"{method}Request")(room=self.room, **request)
        return call(getattr(self.stub, method), message, token or self.token)

    def play(self) -> list[Result]:
        results: list[Result] = []
        streaks = dict.fromkeys(self.bots, 0)
        try:
            for game in range(1, self.options.games + 1):
                forfeits = {bot: "withdrew" for bot in self.bots if streaks[bot] >= FORFEITS_TO_WITHDRAW}
                room = None
                if not forfeits:
                    room, forfeits = self.play_one(game)
                for bot in self.bots:
                    streaks[bot] = streaks[bot] + 1 if bot in forfeits else 0
                    results.append(self.result(game, bot, room, forfeits))
        finally:
            for bot in self.bots:
                bot.stop()
        for player in self.call("GetRoom").snapshot.players:
            self.call("RemovePlayer", player_id=player.id)
        replays = {replay.stage: replay.id for replay in self.replays()}
        for result in results:
            result.replay = replays.get(result.game, "")
        return results

    def play_one(self, game: int) -> tuple[Any, dict[Bot, str]]:
        """Returns the room as the game ended, and why any bot forfeits it. Game N is stage N."""
        for bot in self.bots:
            if not bot.is_running():
                bot.stop()
                # Without a seat until it joins, so that the game waits for it.
                with expecting(grpc.StatusCode.PERMISSION_DENIED):
                    self.call("Leave", bot.token)
                bot.start(self.options.server, self.room)
        room, forfeits = None, self.seat()
        if game > 1:
            # A repeat, after an answer was lost, finds that stage gone.
            with expecting(grpc.StatusCode.ABORTED):
                self.call("Restart", stage=game - 1)
        if not forfeits:
            # Only a bot that has just left keeps a game from starting, and it forfeits for that.
            with expecting(grpc.StatusCode.FAILED_PRECONDITION):
                self.call("Start", stage=game)
            room, forfeits = self.watch()
        for bot in forfeits:
            bot.stop()
        return room, forfeits

    def seat(self) -> dict[Bot, str]:
        give_up = time.monotonic() + self.options.timeout
        for bot in self.bots:
            while not (seat := self.call("GetRoom", bot.token).snapshot.you):
                if not bot.is_running() or time.monotonic() > give_up:
                    break
                time.sleep(POLL_S)
            self.ids[bot] = seat
        absent = [bot for bot in self.bots if not self.ids[bot]]
        return {bot: "hung" if bot.is_running() else "crashed" for bot in absent}

    def watch(self) -> tuple[Any, dict[Bot, str]]:
        give_up = time.monotonic() + self.options.timeout
        while True:
            stopped = [bot for bot in self.bots if not bot.is_running()]
            room = self.call("GetRoom").snapshot
            seats = {bot: self.player(room, bot) for bot in self.bots}
            winners = room.progress.winner_ids
            if gone := [bot for bot in self.bots if not seats[bot].id and self.ids[bot] not in winners]:
                return room, dict.fromkeys(gone, "left")
            if room.progress.phase in (pb.PHASE_CLEARED, pb.PHASE_LOST):
                is_duel = room.settings.mode == pb.MODE_FLAGS
                late = [bot for bot in self.bots if is_duel and seats[bot].faults >= MISSED_TURNS_TO_FORFEIT]
                return room, dict.fromkeys(late, "hung")
            if crashed := [bot for bot in stopped if not seats[bot].place]:
                return room, dict.fromkeys(crashed, "crashed")
            # In a duel, the server times each turn.
            if time.monotonic() > give_up and not room.progress.turn_player_id:
                return room, {bot: "hung" for bot in self.bots if not seats[bot].place}
            time.sleep(POLL_S)

    def player(self, room: Any, bot: Bot) -> Any:
        return next((player for player in room.players if player.id == self.ids.get(bot)), pb.Player())

    def result(self, game: int, bot: Bot, room: Any, forfeits: dict[Bot, str]) -> Result:
        opponent = next((other for other in self.bots if other is not bot), None)
        result = Result(game, bot.name, opponent.name if opponent else "", forfeit=forfeits.get(bot, ""))
        if forfeits:
            result.won = int(bot not in forfeits)
        elif opponent:
            result.won = int(self.ids[bot] in room.progress.winner_ids)
            result.score = self.player(room, bot).score
        else:
            result.won = int(room.progress.phase == pb.PHASE_CLEARED)
            result.score = self.player(room, bot).opened
        return result

    def replays(self) -> Iterator[Any]:
        page = self.call("ListReplays")
        yield from page.replays
        while page.next_page_token:
            page = self.call("ListReplays", page_token=page.next_page_token)
            yield from page.replays


@contextlib.contextmanager
def expecting(code: Any) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as refusal:
        if refusal.code() != code:
            raise


def settings(options: argparse.Namespace) -> Any:
    rules = pb.Settings(refereed=True, unlisted=True, countdown_ms=0, wait_for_host=options.kind != "boards")
    if options.kind == "duels":
        rules.mode = pb.MODE_FLAGS
        rules.turn_ms = int(options.timeout * 1000 / MISSED_TURNS_TO_FORFEIT)
        return rules
    rules.width, rules.height, rules.mines = BOARDS[options.board]
    if options.kind == "races":
        rules.mode, rules.freeze_ms, rules.finish_ms = pb.MODE_RACE, options.freeze_ms, 600_000
    else:
        # With a starting area, a seed gives every bot the same boards, wherever it opens first.
        rules.mode, rules.starting_area = pb.MODE_COOP, True
    return rules


def interval(wins: int, games: int) -> tuple[float, float]:
    """Wilson's 95% interval for the rate of wins."""
    z = 1.96
    middle = (wins + z * z / 2) / (games + z * z)
    half = z * math.sqrt(wins * (games - wins) / games + z * z / 4) / (games + z * z)
    return max(0.0, middle - half), min(1.0, middle + half)


def print_table(bots: list[Bot], results: list[Result]) -> None:
    own = {bot.name: [result for result in results if result.bot == bot.name] for bot in bots}
    width = max(map(len, ["bot", *own]))
    print(f"{'bot':{width}}  games   wins    rate      95% interval  mean score  forfeits")
    for name, games in sorted(own.items(), key=lambda entry: -sum(game.won for game in entry[1])):
        wins, forfeits = sum(game.won for game in games), sum(bool(game.forfeit) for game in games)
        low, high = interval(wins, len(games))
        scores = [game.score for game in games if game.score is not None]
        score = sum(scores) / max(len(scores), 1)
        rate = f"{wins / len(games):6.1%}  {low:6.1%} to {high:6.1%}"
        print(f"{name:{width}}  {len(games):5}  {wins:5}  {rate}  {score:10.1f}  {forfeits:8}")


@contextlib.contextmanager
def own_server() -> Iterator[str]:
    """One that stores nothing and limits no rate, from the PATH."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("SWEEPERS_")}
    variables |= {"SWEEPERS_DB": ":memory:", "SWEEPERS_RATE_LIMIT": "off"}
    command = ["sweepers-server", "--listen", "127.0.0.1:0", "--log", "error"]
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as server:
        try:
            found = re.search(r"listening on (\S+)", server.stdout.readline() if server.stdout else "")
            yield found[1] if found else sys.exit("the server did not start")
        finally:
            server.terminate()


def read_arguments() -> tuple[argparse.Namespace, list[Bot]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=["races", "duels", "boards"], help="every pair, or each bot alone")
    parser.add_argument("bots", nargs="+", metavar="[NAME=]COMMAND")
    parser.add_argument("--games", type=int, default=100, help="for each pair, or each bot (100)")
    parser.add_argument("--board", choices=BOARDS, default="expert", help="not for duels (expert)")
    parser.add_argument("--freeze-ms", type=int, default=100, help="what a first mine costs in a race (100)")
    parser.add_argument("--timeout", type=float, default=30, help="seconds to join, or for a game (30)")
    parser.add_argument("--seed", type=int, default=secrets.randbits(64), help="repeats a run's boards")
    parser.add_argument("--server", help="HOST:PORT (one that is started for this run)")
    parser.add_argument("--csv", type=Path, default="tournament.csv", help="a new file (tournament.csv)")
    options = parser.parse_intermixed_args()
    try:
        bots = [Bot(number, text) for number, text in enumerate(options.bots, 1)]
    except ValueError as error:
        parser.error(f"a bot's command cannot be read: {error}")
    if len({bot.name for bot in bots}) < len(bots) or not all(bot.command for bot in bots):
        parser.error("each bot needs a command, and a name of its own")
    if options.kind != "boards" and len(bots) < 2:
        parser.error(f"{options.kind} need two bots or more")
    if options.games < 1 or not 1 <= options.timeout <= 500 or not 0 <= options.seed < 2**64:
        parser.error("--games is at least 1, --timeout from 1 to 500, and --seed from 0 to 2^64 - 1")
    return options, bots


def main() -> None:
    options, bots = read_arguments()
    results: list[Result] = []
    with contextlib.ExitStack() as stack:
        options.server = options.server or stack.enter_context(own_server())
        channel = stack.enter_context(grpc.insecure_channel(options.server))
        rows = csv.writer(stack.enter_context(options.csv.open("x", newline="", encoding="utf-8")))
        rows.writerow(field.name for field in fields(Result))
        played, seeds = [], random.Random(options.seed)
        for group in itertools.combinations(bots, 1 if options.kind == "boards" else 2):
            print("playing:", " and ".join(bot.name for bot in group), file=sys.stderr)
            # Alone, all bots get the same boards. A bot in a second pair must not meet boards that it knows.
            seed = options.seed if options.kind == "boards" else seeds.getrandbits(64)
            played.append(Series(channel, options, group, seed))
            games = played[-1].play()
            rows.writerows(map(astuple, games))
            results += games
        # No board is shown before the last series has ended.
        for series in played:
            series.call("ReleaseReplays")
    print_table(bots, results)
    print(f"seed {options.seed}; every game is in {options.csv}")


if __name__ == "__main__":
    try:
        main()
    except grpc.RpcError as refusal:
        sys.exit(f"the server refuses: {refusal.details()}")
    except OSError as error:
        sys.exit(str(error))
