import type { ComponentChildren, JSX } from "preact";

import { Page } from "../../ui/Page";

const TABS = [
  { href: "/player", name: "Profile" },
  { href: "/stats", name: "Statistics" },
  { href: "/scores", name: "High scores" },
  { href: "/ladder", name: "Ladder" },
];

/** The frame of the pages about players and their results. */
export function RecordsPage({
  title,
  children,
}: {
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <Page title={title} isWide>
      <nav class="tabs" aria-label="Records">
        {TABS.map(({ href, name }) => (
          <a key={href} href={href} aria-current={href === location.pathname ? "page" : undefined}>
            {name}
          </a>
        ))}
      </nav>
      {children}
    </Page>
  );
}
