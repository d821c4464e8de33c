/** `CoachService`. It has a file of its own, so that a game's page need not load it. */

import { createClient } from "@connectrpc/connect";

import { transport } from "./client";
import { CoachService } from "./gen/sweepers/v1/coach_pb";

export const coach = createClient(CoachService, transport);
