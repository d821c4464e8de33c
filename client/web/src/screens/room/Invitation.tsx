import type { JSX } from "preact";

import { CopyField, QrCode } from "../../ui/Share";

export function Invitation({
  link,
  label = "The link to this room",
}: {
  link: string;
  label?: string;
}): JSX.Element {
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  return (
    <div class="invitation">
      <QrCode text={link} />
      <div>
        <CopyField label={label} text={link} />
        {isLoopback && (
          <p class="note">
            This link works only on this computer. For friends, open the page by its address on the
            network.
          </p>
        )}
      </div>
    </div>
  );
}
