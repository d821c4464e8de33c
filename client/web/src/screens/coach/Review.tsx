/** Goes through one player's moves in a game, with the server's verdict on each. */

import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";

import { coach } from "../../api/coach";
import type { GetReviewResponse, ReviewedMove } from "../../api/gen/sweepers/v1/coach_pb";
import { retry } from "../../api/retry";
import { Board } from "../../board/Board";
import { Diagram } from "../../board/diagram";
import type { Highlight } from "../../board/highlights";
import {
  firstToShow,
  MARK_SYMBOLS,
  markOf,
  practiceLayout,
  restartIndex,
  tilesBefore,
  verdictName,
} from "../../coach/review";
import { createPractice } from "../../room/create";
import { navigate, queryNumber, useQuery } from "../../router";
import { useAction, useLoad } from "../../ui/hooks";
import { type Command, useKeys } from "../../ui/keys";
import type { ScreenProps } from "../../ui/lazy";
import { ErrorLine, ScreenWhenLoaded } from "../../ui/Page";
import type { Status } from "../../ui/status";
import { clock, percent } from "../../words";
import { Header } from "../frame/Header";
import { Side } from "../frame/Side";
import { StatusArea } from "../frame/StatusArea";
import { Toolbar } from "../frame/Toolbar";
import { useProof } from "./proof";
import { Timeline } from "./Timeline";

/** The summary lists the latest of the marked moves. */
const MAX_LISTED = 50;

export function Review({ id }: ScreenProps): JSX.Element {
  const playerId = queryNumber("player");
  return (
    <ScreenWhenLoaded
      title="Review"
      loaded={useLoad(() => retry(() => coach.getReview({ replayId: id, playerId })))}
    >
      {(review) => <ReviewedGame {...{ id, playerId, review }} />}
    </ScreenWhenLoaded>
  );
}

interface Props {
  id: string;
  playerId: number | undefined;
  review: GetReviewResponse;
}

function ReviewedGame({ id, playerId, review }: Props): JSX.Element {
  const { moves } = review;
  const last = moves.length - 1;
  const [index, setIndex] = useState(() => {
    const linked = queryNumber("move");
    return linked ? Math.min(last, linked - 1) : firstToShow(moves);
  });
  const [flagShownFor, setFlagShownFor] = useState<number>();
  const [isSideOpen, setSideOpen] = useState(false);
  const board = useMemo(() => new Diagram(), []);
  const action = useAction();
  useQuery({ player: playerId, move: index + 1 });

  const move = moves[index];
  const flag = flagShownFor === index ? move?.wrongFlag : undefined;
  const { step, command: why } = useProof(flag ? flag.proof : move?.proof);
  useLayoutEffect(() => {
    const flagFrame = flag && [{ at: flag, colour: "--bad", badge: "F" }];
    board.show({
      width: review.settings?.width ?? 1,
      tiles: tilesBefore(review, flag?.nextMove ?? index),
      highlights: [
        ...(flagFrame ?? (move ? moveHighlights(move) : [])),
        ...(step?.highlights ?? []),
      ],
      focus: step?.highlights[0]?.at ?? flag ?? move,
    });
  }, [index, flag, step?.text]);

  const playFrom = (start: number): void =>
    action.run(async () =>
      navigate(`/room/${await createPractice(practiceLayout(review, start), review.settings)}`),
    );
  const canPractise = review.layout.length > 0 && !action.isBusy;
  const marked = moves.flatMap((it, at) => (markOf(it) ? [at] : []));
  const nextMarked = marked.find((at) => at > index) ?? marked[0];
  const tools: Command[] = [
    {
      label: "Back",
      key: "ArrowLeft",
      icon: "back",
      repeats: true,
      isDisabled: index === 0,
      run: () => setIndex(index - 1),
    },
    {
      label: "Next",
      key: "ArrowRight",
      icon: "next",
      repeats: true,
      isDisabled: index === last,
      run: () => setIndex(index + 1),
    },
    {
      label: "Marked",
      key: "n",
      icon: "warning",
      isDisabled: nextMarked === undefined || nextMarked === index,
      run: () => setIndex(nextMarked ?? index),
    },
    why,
    {
      label: "Play on",
      key: "p",
      icon: "play",
      isDisabled: !canPractise,
      run: () => playFrom(index),
    },
  ];
  const showFlag: Command | undefined = move?.wrongFlag && {
    label: flag ? "The move" : "The flag",
    key: "f",
    run: () => setFlagShownFor(flag ? undefined : index),
  };
  const again: Command = {
    label: "Play this board again",
    key: "r",
    isDisabled: !canPractise,
    run: () => playFrom(restartIndex(review)),
  };
  useKeys([...tools, again, ...(showFlag ? [showFlag] : [])]);
  const choose = (at: number): void => {
    setIndex(at);
    setSideOpen(false);
  };
  return (
    <main class="game wordy">
      <Header
        title="Review"
        details={`move ${index + 1} of ${moves.length}`}
        counters={[
          { icon: "clock", label: "Time", value: clock(Number(flag?.atMs ?? move?.atMs ?? 0)) },
        ]}
      />
      <div class="board-area">
        <Board board={board} />
      </div>
      <Timeline moves={moves} index={index} onChoose={setIndex} />
      <StatusArea
        status={flag ? { text: "A wrong flag", tone: "bad" } : move && headline(move)}
        buttons={[showFlag, undefined]}
      >
        <p role="status">{step?.text ?? flag?.text ?? move?.text}</p>
        <ErrorLine text={action.error} />
      </StatusArea>
      <Toolbar
        commands={tools}
        openSide={{ label: "Summary", key: "", icon: "list", run: () => setSideOpen(true) }}
      />
      <Side label="Summary" isOpen={isSideOpen} onClose={() => setSideOpen(false)}>
        <section class="summary" tabIndex={0}>
          <h2>Summary</h2>
          {review.summary.map((sentence) => (
            <p key={sentence}>{sentence}</p>
          ))}
          <div class="marked-moves">
            {marked.slice(-MAX_LISTED).map((at) => (
              <MarkedMove
                key={at}
                number={at + 1}
                move={moves[at]}
                isCurrent={at === index}
                onClick={() => choose(at)}
              />
            ))}
          </div>
        </section>
        <div class="buttons stacked">
          {review.practise !== 0 && (
            <a class="button" href={`/drill?pattern=${review.practise}`}>
              Drill that pattern
            </a>
          )}
          <button disabled={again.isDisabled} onClick={again.run}>
            {again.label}
          </button>
          <a
            class="button"
            href={`/replay/${id}${playerId === undefined ? "" : `?player=${playerId}`}`}
          >
            Watch the replay
          </a>
        </div>
      </Side>
    </main>
  );
}

function headline(move: ReviewedMove): Status {
  const mark = markOf(move);
  const isGuess = move.risk > 0 && move.risk < 1;
  const risk = isGuess ? `, ${move.estimated ? "about " : ""}${percent(move.risk)}% risk` : "";
  const tone = mark === "mistake" ? "bad" : mark ? "notice" : "good";
  return { text: verdictName(move) + risk + (move.mine && isGuess ? ", and a mine" : ""), tone };
}

function moveHighlights(move: ReviewedMove): Highlight[] {
  const { chord, solverChoice, wrongFlag, mine } = move;
  const mark = markOf(move);
  const frames: (Highlight | undefined)[] = [
    chord && { at: chord, colour: "--dim", isDashed: true },
    solverChoice && { at: solverChoice, colour: "--good", isDashed: true, badge: "?" },
    wrongFlag && { at: wrongFlag, colour: "--bad", isDashed: true, badge: "✕" },
    mine && { at: mine, colour: "--bad", badge: "◆" },
    { at: move, colour: mark === "mistake" ? "--bad" : "--text", radius: 0.1 },
  ];
  return frames.filter((frame) => frame !== undefined);
}

interface MarkedMoveProps {
  number: number;
  move: ReviewedMove | undefined;
  isCurrent: boolean;
  onClick: () => void;
}

function MarkedMove({ number, move, isCurrent, onClick }: MarkedMoveProps): JSX.Element | null {
  const mark = move && markOf(move);
  return move && mark ? (
    <button class={mark} aria-current={isCurrent} onClick={onClick}>
      <span aria-hidden="true">{MARK_SYMBOLS[mark]}</span> Move {number}:{" "}
      {verdictName(move).toLowerCase()}
    </button>
  ) : null;
}
