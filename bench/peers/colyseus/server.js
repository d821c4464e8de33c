// The peer: a Colyseus room with a board in its state. `node server.js immediate` broadcasts each
// move at once and acknowledges it; `node server.js patches` leaves it to the default 50 ms patches.
import { createServer } from "node:http";
import { Room, Server } from "@colyseus/core";
import { ArraySchema, Encoder, schema } from "@colyseus/schema";
import { WebSocketTransport } from "@colyseus/ws-transport";

const immediate = process.argv[2] === "immediate";
const HIDDEN = 9;
Encoder.BUFFER_SIZE = 24 * 1024; // Holds the crowd's board.
const Board = schema({ cells: ["number"], openedBy: ["number"], scores: ["number"] });

class Game extends Room {
  autoDispose = false;

  // Mines are on the odd rows, as on the boards that Sweepers is given.
  onCreate({ width, height, players }) {
    const filled = (length, value) => new ArraySchema(...Array(length).fill(value));
    const board = new Board();
    board.cells = filled(width * height, HIDDEN);
    board.openedBy = filled(width * height, 0);
    board.scores = filled(players, 0);
    this.state = board;
    if (immediate) this.patchRate = null;
    let opened = 0;

    this.onMessage("open", (client, [x, y]) => {
      const cell = y * width + x;
      const seat = client.userData;
      if (seat === undefined || y % 2 === 1 || board.cells[cell] !== HIDDEN) return;
      const columns = Math.min(x + 1, width - 1) - Math.max(x - 1, 0) + 1;
      const number = columns * ((y > 0) + (y + 1 < height));
      board.cells[cell] = number;
      board.openedBy[cell] = seat + 1;
      board.scores[seat] += ++opened;
      if (immediate) {
        this.broadcast("opened", [cell, number, seat, board.scores[seat]]);
        client.send("ack", board.scores[seat]);
      }
    });
  }

  onJoin(client, { seat }) {
    client.userData = seat ?? undefined;
  }
}

const http = createServer();
const server = new Server({ transport: new WebSocketTransport({ server: http }), greet: false });
server.define("game", Game);
await server.listen(0, "127.0.0.1", 4096);
console.log(`listening on 127.0.0.1:${http.address().port}`);
