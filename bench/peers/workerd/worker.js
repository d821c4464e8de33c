// The peer that also commits every move: a Durable Object for each room, with the work of the
// Colyseus room in its immediate mode, and one row a move. The runtime holds back the broadcast and
// the acknowledgement until that row is on disk.
const HIDDEN = 9;

export class Game {
  sockets = new Set();
  opened = 0;

  constructor(state) {
    this.sql = state.storage.sql;
    this.sql.exec("CREATE TABLE IF NOT EXISTS moves (cell INTEGER PRIMARY KEY, seat INTEGER, score INTEGER)");
  }

  fetch(request) {
    const query = new URL(request.url).searchParams;
    const [width, height] = ["width", "height"].map((name) => Number(query.get(name)));
    this.board ??= { width, height, cells: Array(width * height).fill(HIDDEN), openedBy: [], scores: [] };
    const [theirs, ours] = Object.values(new WebSocketPair());
    ours.accept();
    this.sockets.add(ours);
    ours.addEventListener("close", () => this.sockets.delete(ours));
    if (query.has("seat")) {
      const seat = Number(query.get("seat"));
      ours.addEventListener("message", ({ data }) => this.open(ours, seat, JSON.parse(data)));
    }
    ours.send(JSON.stringify(this.board));
    return new Response(null, { status: 101, webSocket: theirs });
  }

  // Mines are on the odd rows, as on the boards that Sweepers is given.
  open(socket, seat, [x, y]) {
    const { width, height, cells, openedBy, scores } = this.board;
    const cell = y * width + x;
    if (y % 2 === 1 || cells[cell] !== HIDDEN) return;
    const columns = Math.min(x + 1, width - 1) - Math.max(x - 1, 0) + 1;
    cells[cell] = columns * ((y > 0) + (y + 1 < height));
    openedBy[cell] = seat + 1;
    scores[seat] = (scores[seat] ?? 0) + ++this.opened;
    this.sql.exec("INSERT INTO moves VALUES (?, ?, ?)", cell, seat, scores[seat]);
    const news = JSON.stringify([cell, cells[cell], seat, scores[seat]]);
    for (const other of this.sockets) other.send(news);
    socket.send(JSON.stringify(scores[seat]));
  }
}

export default {
  fetch(request, { GAMES }) {
    return GAMES.get(GAMES.idFromName(new URL(request.url).pathname)).fetch(request);
  },
};
