/** The server's services, called through gRPC-Web on the page's own origin. */

import { createClient, type Interceptor } from "@connectrpc/connect";
import { createGrpcWebTransport } from "@connectrpc/connect-web";

import { saved } from "../storage";
import { GameService, type ListPresetsResponse } from "./gen/sweepers/v1/game_pb";
import { PlayerService } from "./gen/sweepers/v1/player_pb";
import { retry } from "./retry";

/** A call that takes longer is given up. A stream has heartbeats instead. */
const CALL_TIMEOUT_MS = 12_000;

const addTokenAndTimeout: Interceptor = (next) => async (request) => {
  if (!request.header.has("authorization")) {
    request.header.set("authorization", `Bearer ${saved().token}`);
  }
  if (request.stream) {
    return next(request);
  }
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), CALL_TIMEOUT_MS);
  request.signal.addEventListener("abort", () => abort.abort());
  try {
    return await next({ ...request, signal: abort.signal });
  } finally {
    clearTimeout(timer);
  }
};

export const transport = createGrpcWebTransport({
  baseUrl: "/",
  interceptors: [addTokenAndTimeout],
});

export const game = createClient(GameService, transport);
export const players = createClient(PlayerService, transport);

let presets: ListPresetsResponse | undefined;

/** The server's standard boards, suggested rules and bots. They are fetched once. */
export async function loadPresets(): Promise<ListPresetsResponse> {
  presets ??= await retry(() => game.listPresets({}));
  return presets;
}

/** The player's full id, by which lists name them. */
export async function loadOwnId(): Promise<string | undefined> {
  return (await retry(() => players.getProfile({}))).profile?.fullId;
}
