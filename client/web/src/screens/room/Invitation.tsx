import type { JSX } from "preact";

import { roomLink } from "../../router";
import { CopyField, QrCode } from "../../ui/Share";

export function Invitation({ room }: { room: string }): JSX.Element {
  const link = roomLink(room);
  const isLoopback = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  return (
    <div class="invitation">
      <QrCode text={link} />
      <div>
        <CopyField label="The link to this room" text={link} />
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
