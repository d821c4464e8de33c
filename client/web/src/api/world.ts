/** `WorldService`. It has a file of its own, so that a game's page need not load it. */

import { createClient } from "@connectrpc/connect";

import { transport } from "./client";
import { WorldService } from "./gen/sweepers/v1/world_pb";

export const world = createClient(WorldService, transport);
