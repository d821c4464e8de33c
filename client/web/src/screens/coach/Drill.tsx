/** Asks one drill after another. */

import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";

import { coach } from "../../api/coach";
import { PageError } from "../../api/errors";
import type { DrillAnswer, GetDrillResponse } from "../../api/gen/sweepers/v1/coach_pb";
import { MoveKind } from "../../api/gen/sweepers/v1/game_pb";
import { retry } from "../../api/retry";
import { Board } from "../../board/Board";
import type { Coordinates } from "../../board/cells";
import { Diagram } from "../../board/diagram";
import { proofHighlights } from "../../board/highlights";
import { scanLatestGames } from "../../coach/mistakes";
import { nextQuestion, type Question, recordAnswer, storedProgress } from "../../coach/trainer";
import { queryNumber, queryParameter } from "../../router";
import { useLoad } from "../../ui/hooks";
import { type Command, useKeys } from "../../ui/keys";
import { ScreenWhenLoaded } from "../../ui/Page";
import type { Status } from "../../ui/status";
import { Header } from "../frame/Header";
import { Side } from "../frame/Side";
import { StatusArea } from "../frame/StatusArea";
import { Toolbar } from "../frame/Toolbar";
import { useProof } from "./proof";

interface Exercise {
  /** Counts the drills of this visit. */
  round: number;
  question: Question;
  drill: GetDrillResponse;
  /** Whether the player has never answered a drill of this pattern. */
  isNew: boolean;
}

export function Drill(): JSX.Element {
  const [round, setRound] = useState(0);
  const [score, setScore] = useState({ right: 0, answered: 0 });
  useEffect(() => void scanLatestGames().catch(() => {}), []);

  const load = async (): Promise<Exercise> => {
    const { patterns } = await retry(() => coach.listPatterns({}));
    const wanted = patterns
      .map(({ pattern }) => pattern)
      .filter(
        (pattern) => queryParameter("pattern") === null || pattern === queryNumber("pattern"),
      );
    if (wanted.length === 0) {
      throw new PageError("There is no such pattern.");
    }
    const question = nextQuestion(storedProgress.read(), wanted);
    const { pattern, board } = question;
    const drill = await retry(() =>
      coach.getDrill({ pattern, missed: board ? { pattern, board } : undefined }),
    );
    return { round, question, drill, isNew: !storedProgress.read().patterns[pattern] };
  };
  const record = (question: Question, isRight: boolean): void => {
    storedProgress.update((it) => recordAnswer(it, question, isRight));
    setScore({ right: score.right + Number(isRight), answered: score.answered + 1 });
  };
  return (
    <ScreenWhenLoaded title="Drills" loaded={useLoad(load, [round])}>
      {(exercise) => (
        <Puzzle
          key={exercise.round}
          exercise={exercise}
          score={
            score.answered > 0
              ? `${score.right} of ${score.answered} right`
              : "patterns that come up in every game"
          }
          onAnswer={(isRight) => record(exercise.question, isRight)}
          onNext={() => setRound(exercise.round + 1)}
        />
      )}
    </ScreenWhenLoaded>
  );
}

interface Props {
  exercise: Exercise;
  score: string;
  onAnswer: (isRight: boolean) => void;
  onNext: () => void;
}

function Puzzle({
  exercise: { drill, question, isNew },
  score,
  onAnswer,
  onNext,
}: Props): JSX.Element {
  const [answer, setAnswer] = useState<DrillAnswer | "gave up">();
  const [usedWrongMove, setUsedWrongMove] = useState(false);
  const [isSideOpen, setSideOpen] = useState(false);
  const chosen = answer === "gave up" ? undefined : answer;
  const proof = answer && (chosen?.proof ?? drill.solution);
  const { step, command: why } = useProof(proof);

  const settle = (given: DrillAnswer | "gave up"): void => {
    setAnswer(given);
    onAnswer(given !== "gave up" && given.right);
  };
  const choose = useRef<(at: Coordinates, kind: MoveKind) => void>(() => {});
  choose.current = ({ x, y }, kind) => {
    const given = drill.answers.find((it) => it.x === x && it.y === y);
    // A tap answers either question. A flag cannot be the answer when a safe cell is wanted.
    if (given && !answer && kind !== MoveKind.OPEN && !drill.asksForMine) {
      setUsedWrongMove(true);
    } else if (given && !answer) {
      settle(given);
    }
  };
  const board = useMemo(() => new Diagram((at, kind) => choose.current(at, kind)), []);
  useLayoutEffect(() => {
    const verdict = chosen?.right
      ? { colour: "--good", badge: "✓" }
      : { colour: "--bad", badge: "✕" };
    board.show({
      width: drill.rows[0]?.length ?? 1,
      tiles: Array.from(drill.rows.join("")),
      highlights: step?.highlights ?? [
        ...proofHighlights(proof?.steps ?? []),
        ...(chosen ? [{ at: chosen, ...verdict }] : []),
      ],
    });
  }, [answer, step?.text]);

  const next: Command = answer
    ? { label: "Next", key: "Enter", icon: "next", run: onNext }
    : { label: "Show me", key: "x", icon: "help", run: () => settle("gave up") };
  useKeys([why, next]);
  return (
    <main class="game wordy">
      <Header title="Drills" details={score} />
      <div class="board-area">
        <Board board={board} />
      </div>
      <StatusArea
        status={step ? { text: step.text, tone: "plain" } : status(drill, answer)}
        buttons={[next]}
      >
        <p class="note" role="status">
          {!answer && question.board && "You missed this one in a game. "}
          {!answer && usedWrongMove && "Choose a cell that is safe, not a mine. "}
          {!answer && isNew && drill.lesson}
          {!step && chosen?.text}
        </p>
      </StatusArea>
      <Toolbar
        commands={[why]}
        openSide={{ label: "Pattern", key: "", icon: "learn", run: () => setSideOpen(true) }}
      />
      <Side label="The pattern" isOpen={isSideOpen} onClose={() => setSideOpen(false)}>
        <section class="form">
          <h2>The pattern</h2>
          <p>
            {answer || isNew || isSideOpen
              ? drill.lesson
              : "It is named here once you have answered."}
          </p>
          <a href="/learn">All patterns, and how you do at them</a>
        </section>
      </Side>
    </main>
  );
}

function status(drill: GetDrillResponse, answer: DrillAnswer | "gave up" | undefined): Status {
  if (answer === undefined) {
    return { text: drill.question, tone: "notice" };
  }
  if (answer === "gave up") {
    return { text: "Here is the answer. You will be asked again soon.", tone: "plain" };
  }
  return answer.right ? { text: "Right.", tone: "good" } : { text: "Wrong.", tone: "bad" };
}
