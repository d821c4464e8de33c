/** The endless board. Its address holds the place in view, and on a hosted server the invitation. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { PageError } from "../../api/errors";
import type { JoinWorldResponse } from "../../api/gen/sweepers/v1/world_pb";
import { invitationHeaders, rememberInvitation } from "../../api/invitation";
import { retry } from "../../api/retry";
import { world } from "../../api/world";
import { Board } from "../../board/Board";
import { type Coordinates, isOpen } from "../../board/cells";
import { playerName } from "../../room/create";
import { queryParameter, useQuery, withQuery } from "../../router";
import { save, saved } from "../../storage";
import { Dialog } from "../../ui/Dialog";
import { Choice } from "../../ui/fields";
import { useLoad, useNow, useWatched } from "../../ui/hooks";
import { type Command, useKeys } from "../../ui/keys";
import type { ScreenProps } from "../../ui/lazy";
import { Page, Problem, ScreenWhenLoaded } from "../../ui/Page";
import { sessionStatus, type Status } from "../../ui/status";
import { PLAYING_CELL, WorldBoard } from "../../world/board";
import { openShare } from "../../world/map";
import { WorldScenery } from "../../world/scenery";
import { parsePlace, SIDE, sectorOf } from "../../world/sectors";
import { WorldSession } from "../../world/session";
import { secondsLeft } from "../../words";
import { Header } from "../frame/Header";
import { Side } from "../frame/Side";
import { StatusArea } from "../frame/StatusArea";
import { Toolbar } from "../frame/Toolbar";
import { Invitation } from "../room/Invitation";
import { GoTo, Neighbours, WorldChat, WorldScores } from "./panels";
import { WorldHelp } from "./WorldHelp";

const RENDER_INTERVAL_MS = 250;
const TICK_MS = 700;
/** How long a line of chat is repeated under the board, for a screen that hides the chat. */
const CHAT_MS = 8_000;

const PANELS = [
  { value: "chat", name: "Chat" },
  { value: "scores", name: "High scores" },
];

interface Arrival {
  joined: JoinWorldResponse;
  /** The place that the link names, if it names one. */
  linked: Coordinates | undefined;
}

async function enter(invitation: string): Promise<Arrival> {
  const at = queryParameter("at");
  const linked = at === null ? undefined : parsePlace(at);
  if (at !== null && !linked) {
    throw new PageError("This link names no place in the world. Check that it is complete.");
  }
  const headers = invitationHeaders(invitation);
  const joined = await retry(() => world.joinWorld({ name: playerName() }, { headers }));
  rememberInvitation(invitation).catch(() => {});
  return { joined, linked };
}

export function World({ id }: ScreenProps): JSX.Element {
  return (
    <ScreenWhenLoaded title="The world" loaded={useLoad(() => enter(id))}>
      {(arrival) => <LiveWorld {...arrival} />}
    </ScreenWhenLoaded>
  );
}

function LiveWorld({ joined, linked }: Arrival): JSX.Element {
  const board = useMemo(() => {
    const cellSize = Number(queryParameter("zoom"));
    return new WorldBoard(
      new WorldSession(joined),
      linked ?? joined,
      cellSize > 0 ? cellSize : PLAYING_CELL,
    );
  }, [joined]);
  const scenery = useMemo(() => new WorldScenery(board), [board]);
  const { session, place, showsCells } = board;
  const [dialog, setDialog] = useState<"help" | "invite" | undefined>(
    saved().hasSeenWorldRules ? undefined : "help",
  );
  const [isSideOpen, setSideOpen] = useState(false);
  const [panel, setPanel] = useState("chat");
  const chatField = useRef<HTMLInputElement>(null);
  const now = useNow(RENDER_INTERVAL_MS);
  useWatched(board, () => [board.tool, board.showsCells, session.score]);
  useLayoutEffect(() => {
    save({ hasSeenWorldRules: true });
    const timer = setInterval(() => board.tick(), TICK_MS);
    return () => {
      clearInterval(timer);
      board.land();
      session.close();
    };
  }, [board]);
  const zoom = Number(board.camera.cellSize.toPrecision(2));
  const query = { at: `${place.x},${place.y}`, zoom: zoom === PLAYING_CELL ? undefined : zoom };
  useQuery(query);

  const tools: Command[] = [
    { label: "Next", key: "n", icon: "hint", run: () => board.goToNext() },
    {
      label: "Point",
      key: "",
      icon: "point",
      isOn: board.tool === "point",
      run: () => board.toggleTool("point"),
    },
    { label: "Map", key: "m", icon: "map", isOn: !showsCells, run: () => board.toggleMap() },
  ];
  const menus: Command[] = [
    { label: "Invite", key: "u", icon: "invite", run: () => setDialog("invite") },
    { label: "Help", key: "?", icon: "help", run: () => setDialog("help") },
  ];
  const openChat = (): void => {
    setSideOpen(true);
    setPanel("chat");
    requestAnimationFrame(() => chatField.current?.focus());
  };
  const latest = session.nearby.chat.findLast(
    ({ diggerId }) => diggerId !== session.ownId && !session.nearby.hidden.has(Number(diggerId)),
  );
  const chatUntil = useMemo(() => now + CHAT_MS, [latest?.id]);
  useKeys([
    { label: "Chat", key: "t", run: openChat },
    ...tools,
    ...menus,
    { label: "Flag mode", key: "v", run: () => board.toggleTool("flag") },
  ]);
  const goTo = (target: Coordinates): void => {
    setSideOpen(false);
    board.flyTo(target);
  };
  if (session.connection.state === "refused") {
    return (
      <Page title="The world">
        <Problem text={session.connection.text} retry={() => location.reload()} />
      </Page>
    );
  }
  return (
    <main class="game">
      <Header
        title="The world"
        details={`at ${place.x}, ${place.y}`}
        counters={[{ icon: "trophy", label: "Your points", value: String(session.score) }]}
        menus={menus}
      />
      <div class="board-area">
        <Board board={board} scenery={scenery} />
      </div>
      <StatusArea status={sessionStatus(session, now) ?? worldStatus(board, now)}>
        {latest && now < chatUntil && (
          <p class="latest-chat">
            <bdi>{latest.name}</bdi>: <bdi>{latest.text}</bdi>
          </p>
        )}
        <p class="note">{sectorText(board)}</p>
      </StatusArea>
      <Toolbar
        switchOf={board}
        commands={tools}
        openSide={{ label: "Players", key: "", icon: "person", run: () => setSideOpen(true) }}
      />
      <Side label="Players, chat and scores" isOpen={isSideOpen} onClose={() => setSideOpen(false)}>
        <Neighbours session={session} place={place} onGoTo={goTo} />
        <GoTo onGoTo={goTo} />
        <Choice label="Show" isLabelHidden options={PANELS} value={panel} onChange={setPanel} />
        {panel === "chat" ? (
          <WorldChat board={board} field={chatField} onEscape={() => setSideOpen(false)} />
        ) : (
          <WorldScores />
        )}
      </Side>
      {dialog && (
        <Dialog
          title={dialog === "help" ? "How the world works" : "Bring a friend here"}
          onClose={() => setDialog(undefined)}
        >
          {dialog === "help" ? (
            <WorldHelp onDone={() => setDialog(undefined)} />
          ) : (
            <Invitation
              label="The link to this place"
              link={
                location.origin +
                withQuery(
                  query,
                  saved().invitation ? `/world/${saved().invitation}` : location.pathname,
                )
              }
            />
          )}
        </Dialog>
      )}
    </main>
  );
}

function worldStatus(
  { session, suggestion, showsCells, tool }: WorldBoard,
  now: number,
): Status | undefined {
  if (session.frozenUntil > now) {
    return {
      text: "A mistake! You are frozen for",
      seconds: secondsLeft(session.frozenUntil - now),
      tone: "bad",
    };
  }
  if (tool === "point") {
    return { text: "Choose a cell to point at.", tone: "notice" };
  }
  if (!showsCells) {
    return {
      text: "Choose a place to go there. Cleared sectors have their player's colour.",
      tone: "plain",
    };
  }
  return (
    suggestion && {
      text: "The numbers decide the marked cell. Is it safe, or a mine?",
      tone: "plain",
    }
  );
}

/** How far the sector in the middle of the view has come. */
function sectorText({ session, place }: WorldBoard): string {
  const id = sectorOf(place);
  const title = `Sector ${id.x}, ${id.y}`;
  const creditedId = session.creditOf(id);
  const summary = session.map.summary(id);
  if (creditedId !== 0n) {
    return `${title} was cleared by ${session.nameOf(creditedId) ?? "a former player"}.`;
  }
  if (summary) {
    const open = session.terrain.sector(id)?.tiles.filter(isOpen).length ?? 0;
    const share = Math.max(openShare(summary), open / (SIDE * SIDE - summary.mines));
    return `${title} is ${Math.floor(100 * share)}% open.`;
  }
  return session.isLocked(id) ? `${title} is locked.` : "";
}
