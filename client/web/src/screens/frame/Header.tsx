import type { JSX } from "preact";

import { useTitle } from "../../ui/hooks";
import { Icon, type IconName } from "../../ui/Icon";
import { type Command, tooltip } from "../../ui/keys";
import { HomeLink } from "../../ui/Page";

export interface Counter {
  icon: IconName;
  label: string;
  value: string | number;
}

interface Props {
  title: string;
  details: string;
  counters?: Counter[];
  menus?: Command[];
  /** Takes the place of the link to the home page. */
  leave?: Command;
}

/** The top of a screen that has a board. */
export function Header({ title, details, counters = [], menus = [], leave }: Props): JSX.Element {
  useTitle(title);
  return (
    <header class="game-header">
      {leave ? <IconButton command={leave} /> : <HomeLink />}
      <div class="game-title">
        <h1>{title}</h1>
        <p>{details}</p>
      </div>
      {counters.map(({ icon, label, value }) => (
        <p key={label} class="counter">
          <Icon name={icon} />
          <span class="spoken">{label}:</span>
          {value}
        </p>
      ))}
      <div class="menus">
        {menus.map((command) => (
          <IconButton key={command.label} command={command} />
        ))}
      </div>
    </header>
  );
}

function IconButton({ command }: { command: Command }): JSX.Element {
  return (
    <button
      class="icon-button"
      aria-label={command.label}
      title={tooltip(command)}
      onClick={command.run}
    >
      {command.icon && <Icon name={command.icon} />}
    </button>
  );
}
