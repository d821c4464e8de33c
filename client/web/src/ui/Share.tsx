/** Text to pass on, and its QR code. */

import type { JSX } from "preact";
import { useMemo, useRef, useState } from "preact/hooks";
import { encode } from "uqr";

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

export function QrCode({ text }: { text: string }): JSX.Element {
  const { size, path } = useMemo(() => {
    const { size, data } = encode(text, { border: 3 });
    const squares = data.flatMap((row, y) =>
      row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")),
    );
    return { size, path: squares.join("") };
  }, [text]);
  return (
    <svg
      class="qr-code"
      viewBox={`0 0 ${size} ${size}`}
      role="img"
      aria-label="QR code of the link"
    >
      <path d={path} />
    </svg>
  );
}
