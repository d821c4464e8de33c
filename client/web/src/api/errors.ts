/** Reads why a call has failed. */

import { BinaryReader } from "@bufbuild/protobuf/wire";
import { Code, ConnectError } from "@connectrpc/connect";

import { sentence } from "../words";

/** A reader at the first field of one of the error's standard details, if it has that detail. */
function firstField(error: unknown, type: string): BinaryReader | undefined {
  for (const detail of ConnectError.from(error).details) {
    if ("type" in detail && detail.type === type && detail.value.length > 0) {
      const reader = new BinaryReader(detail.value);
      return reader.tag()[0] === 1 ? reader : undefined;
    }
  }
  return undefined;
}

/** The server's name for a refusal, such as `ROOM_FULL`. A failure on the way has none. */
export function reason(error: unknown): string | undefined {
  return firstField(error, "google.rpc.ErrorInfo")?.string();
}

/** How long the server asks the client to wait, or 0. */
export function retryDelayMs(error: unknown): number {
  const bytes = firstField(error, "google.rpc.RetryInfo")?.bytes();
  const duration = new BinaryReader(bytes ?? new Uint8Array());
  let ms = 0;
  while (duration.pos < duration.len) {
    const isSeconds = duration.tag()[0] === 1;
    ms += Number(duration.int64()) * (isSeconds ? 1000 : 1e-6);
  }
  return Math.ceil(ms);
}

/** Whether the same call may succeed a little later. */
export function isTemporary(error: unknown): boolean {
  if (error instanceof PageError) {
    return false;
  }
  const { code } = ConnectError.from(error);
  const why = reason(error);
  if (why === undefined) {
    return code !== Code.Unimplemented && code !== Code.PermissionDenied;
  }
  return why === "RATE_LIMITED" || code === Code.Unavailable || code === Code.DeadlineExceeded;
}

/** A failure that the page finds by itself. Its message is a sentence for the player. */
export class PageError extends Error {}

/** A sentence for the player. */
export function errorText(error: unknown): string {
  if (error instanceof PageError) {
    return error.message;
  }
  const { code, rawMessage } = ConnectError.from(error);
  if (code === Code.Unimplemented) {
    return "This page and the server do not match. Please reload the page.";
  }
  if (reason(error) === undefined && isTemporary(error)) {
    return "The server cannot be reached. Check your connection.";
  }
  return sentence(rawMessage);
}
