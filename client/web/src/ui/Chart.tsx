import type { JSX } from "preact";

interface Props {
  title: string;
  /** Oldest first. */
  values: number[];
  format: (value: number) => string;
  /** The line goes through the means of this many values. By default it joins the values. */
  averageOf?: number;
}

/** A dot for each value, and a line for their trend. Nothing is shown for fewer than two. */
export function Chart({ title, values, format, averageOf = 1 }: Props): JSX.Element | null {
  const [first] = values;
  const last = values.at(-1);
  if (first === undefined || last === undefined || values.length < 2) {
    return null;
  }
  const low = Math.min(...values);
  const high = Math.max(...values);
  const point = (value: number, index: number): string => {
    const height = high === low ? 0.5 : (value - low) / (high - low);
    return `${(100 * index) / (values.length - 1)} ${100 - 100 * height}`;
  };
  const means = values.map((_, index) => {
    const latest = values.slice(Math.max(0, index + 1 - averageOf), index + 1);
    return latest.reduce((sum, value) => sum + value) / latest.length;
  });
  return (
    <figure class="chart">
      <figcaption>
        {title} {averageOf > 1 && <span class="note">The line is the average of {averageOf}.</span>}
      </figcaption>
      <div class="axis note" aria-hidden="true">
        <span>{format(high)}</span>
        <span>{format(low)}</span>
      </div>
      <svg
        viewBox="0 0 100 100"
        preserveAspectRatio="none"
        role="img"
        aria-label={`From ${format(first)} to ${format(last)}, between ${format(low)} and ${format(high)}`}
      >
        <path class="rules" d="M0 0H100M0 50H100M0 100H100" />
        <path class="dots" d={values.map((value, index) => `M${point(value, index)}h0`).join("")} />
        <path class="trend" d={`M${means.map(point).join("L")}`} />
      </svg>
    </figure>
  );
}
