/** A player who calls the API directly, to give the page something to show. */

import { type Client, createClient } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

import { GameService, Mode, Phase } from "../src/api/gen/sweepers/v1/game_pb";

const BEGINNER = { mode: Mode.COOP, maxPlayers: 1, width: 9, height: 9, mines: 10, noGuess: true };

export class ApiPlayer {
  readonly game: Client<typeof GameService>;

  constructor(
    baseUrl: string,
    token: string,
    readonly name: string,
  ) {
    const transport = createGrpcWebTransport({
      baseUrl,
      interceptors: [
        (next) => (request) => {
          request.header.set("authorization", `Bearer ${token}`);
          return next(request);
        },
      ],
    });
    this.game = createClient(GameService, transport);
  }

  /** Wins on a no-guess board. It asks for no hint, so that the game stays ranked. */
  async winSoloGame(): Promise<void> {
    const { room } = await this.game.createRoom({ settings: { ...BEGINNER, unlisted: true } });
    await this.game.join({ room, name: this.name });
    await this.game.openCell({ room, x: 4, y: 4 });
    for (;;) {
      const { snapshot } = await this.game.getRoom({ room });
      if (snapshot!.progress!.phase !== Phase.PLAYING) {
        return;
      }
      await this.game.play({ room, moves: safeCells(snapshot!.rows) });
    }
  }
}

/** The hidden cells that are safe in every placing of the mines that fits the numbers. */
function safeCells(rows: string[]): { x: number; y: number }[] {
  const cells = rows.flatMap((row, y) => Array.from(row, (tile, x) => ({ x, y, tile })));
  const touch = (a: (typeof cells)[0], b: (typeof cells)[0]) =>
    Math.abs(a.x - b.x) <= 1 && Math.abs(a.y - b.y) <= 1;
  const hidden = cells.filter(({ tile }) => tile === "#");
  const numbers = cells
    .filter(({ tile }) => tile !== "#")
    .map((number) => ({
      mines: Number(number.tile),
      around: hidden.filter((it) => touch(it, number)),
    }));
  const border = hidden.filter((cell) => numbers.some(({ around }) => around.includes(cell)));
  const inner = hidden.filter((cell) => !border.includes(cell));
  const mayBeMine = new Set<object>();
  const isMine = new Map<object, boolean>();
  const fits = () =>
    numbers.every(({ mines, around }) => {
      const placed = around.filter((cell) => isMine.get(cell)).length;
      return placed <= mines && placed + around.filter((cell) => !isMine.has(cell)).length >= mines;
    });
  const search = (index: number, left: number) => {
    const cell = border[index];
    if (left < 0 || !fits() || (!cell && left > inner.length)) {
      return;
    }
    if (!cell) {
      [...border.filter((it) => isMine.get(it)), ...(left > 0 ? inner : [])].forEach((it) =>
        mayBeMine.add(it),
      );
      return;
    }
    for (const choice of [false, true]) {
      isMine.set(cell, choice);
      search(index + 1, left - Number(choice));
    }
    isMine.delete(cell);
  };
  search(0, BEGINNER.mines);
  return hidden.filter((cell) => !mayBeMine.has(cell)).map(({ x, y }) => ({ x, y }));
}
