/** Text to pass on, and its QR code. */

import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";

import { lazyPart } from "./lazy";

export function CopyField({ label, text }: { label: string; text: string }): JSX.Element {
  const field = useRef<HTMLInputElement>(null);
  const [isCopied, setCopied] = useState(false);
  const copy = (): void => {
    field.current?.select();
    // A page without HTTPS has no `navigator.clipboard`, and this works on both.
    setCopied(document.execCommand("copy"));
  };
  return (
    <div class="copy-field">
      <input
        ref={field}
        readOnly
        aria-label={label}
        value={text}
        onFocus={() => field.current?.select()}
      />
      <button onClick={copy}>{isCopied ? "Copied" : "Copy"}</button>
      {"share" in navigator && (
        <button onClick={() => navigator.share({ text }).catch(() => {})}>Share</button>
      )}
    </div>
  );
}

export const QrCode = lazyPart(async () => (await import("./QrCode")).QrCode);
