/**
 * On a hosted server, only those who have shown its invitation get in. A link to a room has that in
 * the room's name. Any other link needs it added.
 */

import { save, saved } from "../storage";
import { players } from "./client";

/** The headers for a first call, made from a link that has `invitation` in it or not. */
export function invitationHeaders(invitation: string | null): HeadersInit | undefined {
  return invitation ? { "sweepers-invitation": invitation } : undefined;
}

/** Keeps the name that has let this browser in, if the server needed one. */
export async function rememberInvitation(name: string): Promise<void> {
  if (name && !saved().invitation && (await players.getOverview({})).invitationOnly) {
    save({ invitation: name });
  }
}
