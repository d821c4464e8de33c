/** Leads to the tutorial and the drills, and shows how the player does at each pattern. */

import type { JSX } from "preact";

import { coach } from "../../api/coach";
import { retry } from "../../api/retry";
import { storedProgress } from "../../coach/trainer";
import { useLoad } from "../../ui/hooks";
import { Icon } from "../../ui/Icon";
import { Page, WhenLoaded } from "../../ui/Page";
import { capitalized } from "../../words";

export function Learn(): JSX.Element {
  const progress = storedProgress.read();
  return (
    <Page title="Learn">
      <nav class="cards" aria-label="Ways to learn">
        <a class="card" href="/drill">
          <Icon name="hint" />
          <strong>Drills</strong>
          <span>Short puzzles. What you miss comes back sooner.</span>
        </a>
        <a class="card" href="/tutorial">
          <Icon name="learn" />
          <strong>Tutorial</strong>
          <span>Numbers, flags and chords, in a minute.</span>
        </a>
      </nav>
      <h2>Drill one pattern</h2>
      <WhenLoaded loaded={useLoad(() => retry(() => coach.listPatterns({})))}>
        {({ patterns }) => (
          <ul class="list">
            {patterns.map(({ pattern, name, lesson }) => {
              const record = progress.patterns[pattern];
              return (
                <li key={pattern}>
                  <div class="grow">
                    <a href={`/drill?pattern=${pattern}`}>{capitalized(name)}</a>
                    <p class="note">{lesson.replace(`${capitalized(name)}: `, "")}</p>
                  </div>
                  {record && (
                    <span class="result">
                      {record.right} of {record.right + record.wrong}
                    </span>
                  )}
                </li>
              );
            })}
          </ul>
        )}
      </WhenLoaded>
    </Page>
  );
}
