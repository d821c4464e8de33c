/** A real server on a free port, with a database of its own. */

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const BINARIES = resolve(process.env.SWEEPERS_BIN ?? "../../target/debug");
const START_ATTEMPTS = 200;

export class Server {
  /** Everything that the server has logged. */
  log = "";
  private readonly folder = mkdtempSync(join(tmpdir(), "sweepers-web-"));
  private process: ChildProcess | undefined;

  private constructor(readonly port: number) {}

  static async launch(): Promise<Server> {
    const server = new Server(await freePort());
    await server.start();
    return server;
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  async start(): Promise<void> {
    const database = join(this.folder, "sweepers.db");
    const listen = `127.0.0.1:${this.port}`;
    const options = ["--listen", listen, "--db", database, "--log", "debug"];
    this.process = spawn(join(BINARIES, "sweepers-server"), options);
    for (const output of [this.process.stdout, this.process.stderr]) {
      output?.on("data", (text: Buffer) => (this.log += text.toString()));
    }
    for (let attempt = 0; attempt < START_ATTEMPTS; attempt++) {
      if (await fetch(this.url).catch(() => undefined)) {
        return;
      }
      await sleep(50);
    }
    throw new Error(`the server did not start: ${this.log}`);
  }

  /** Stops it without warning, as a crash does. */
  async kill(): Promise<void> {
    const { process } = this;
    this.process = undefined;
    if (process?.kill("SIGKILL")) {
      await once(process, "exit");
    }
  }

  async close(): Promise<void> {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }

  /** Runs the terminal client against this server, and returns what it prints. */
  terminal(args: string[], input = ""): string {
    const env = {
      ...process.env,
      SWEEPERS_SERVER: `127.0.0.1:${this.port}`,
      XDG_CONFIG_HOME: this.folder,
      XDG_DATA_HOME: this.folder,
      XDG_STATE_HOME: this.folder,
    };
    const options = { env, input, stdio: "pipe", timeout: 20_000 } as const;
    return execFileSync(join(BINARIES, "sweepers"), args, options).toString();
  }
}

export async function freePort(): Promise<number> {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  await once(listener.close(), "close");
  return port;
}
