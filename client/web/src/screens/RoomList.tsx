import type { JSX } from "preact";

import { game, loadPresets } from "../api/client";
import type { Preset, RoomSummary } from "../api/gen/sweepers/v1/game_pb";
import { retry } from "../api/retry";
import { queryParameter } from "../router";
import { useLoad } from "../ui/hooks";
import { Page, WhenLoaded } from "../ui/Page";
import { boardName, modeName } from "../words";

export function RoomList(): JSX.Element {
  const pageToken = queryParameter("page") ?? "";
  const loaded = useLoad(() =>
    Promise.all([retry(() => game.listRooms({ pageToken })), loadPresets()]),
  );
  return (
    <Page title="Rooms">
      <WhenLoaded loaded={loaded}>
        {([{ rooms, nextPageToken }, { presets }]) => (
          <>
            {rooms.length === 0 && <p class="state">There are no public rooms yet.</p>}
            <ul class="list">
              {rooms.map((room) => (
                <RoomRow key={room.room} room={room} presets={presets} />
              ))}
            </ul>
            <div class="buttons">
              <a class="button primary" href="/new">
                Make a room
              </a>
              <button onClick={loaded.reload}>Refresh</button>
              {nextPageToken && (
                <a class="button" href={`/rooms?page=${encodeURIComponent(nextPageToken)}`}>
                  More rooms
                </a>
              )}
            </div>
          </>
        )}
      </WhenLoaded>
    </Page>
  );
}

function RoomRow({
  room: { room, settings, players },
  presets,
}: {
  room: RoomSummary;
  presets: Preset[];
}): JSX.Element {
  const people = players === 0 ? "empty" : `${players} playing`;
  const isFull = settings !== undefined && players >= settings.maxPlayers;
  return (
    <li>
      <div class="grow">
        <strong>{room}</strong>
        <div class="note">
          {settings && `${modeName(settings)} · ${boardName(settings, presets)} · ${people}`}
        </div>
      </div>
      <a class="button quiet" href={`/watch/${room}`} aria-label={`Watch ${room}`}>
        Watch
      </a>
      {!isFull && (
        <a class="button" href={`/room/${room}`} aria-label={`Join ${room}`}>
          Join
        </a>
      )}
    </li>
  );
}
