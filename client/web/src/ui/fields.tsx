/** The controls of forms. */

import type { JSX } from "preact";

interface ChoiceProps<T> {
  label: string;
  options: { value: T; name: string }[];
  value: T;
  onChange: (value: T) => void;
  note?: string;
  /** Whether only a screen reader is told the label. */
  isLabelHidden?: boolean;
}

export function Choice<T>({
  label,
  options,
  value,
  onChange,
  note,
  isLabelHidden,
}: ChoiceProps<T>): JSX.Element {
  return (
    <fieldset class="choice">
      <legend class={isLabelHidden ? "spoken" : ""}>{label}</legend>
      <div>
        {options.map((option) => (
          <label key={option.name}>
            <input
              type="radio"
              name={label}
              checked={option.value === value}
              onChange={() => onChange(option.value)}
            />
            <span>{option.name}</span>
          </label>
        ))}
      </div>
      {note && <p class="note">{note}</p>}
    </fieldset>
  );
}

interface FieldProps<T> {
  label: string;
  value: T;
  onChange: (value: T) => void;
}

export function NumberField({
  label,
  value,
  onChange,
  min = 1,
}: FieldProps<number> & { min?: number }): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        type="number"
        inputMode="numeric"
        required
        min={min}
        max={999_999}
        defaultValue={value}
        onInput={(event) => onChange(Number(event.currentTarget.value))}
      />
    </label>
  );
}

export function Switch({
  label,
  value,
  onChange,
  note,
}: FieldProps<boolean> & { note: string }): JSX.Element {
  return (
    <label class="switch">
      <input
        type="checkbox"
        checked={value}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <span>
        {label} <span class="note">{note}</span>
      </span>
    </label>
  );
}

/** Like `Choice`, for a list that is too long to show at once. */
export function Select({ label, options, value, onChange }: ChoiceProps<string>): JSX.Element {
  return (
    <label class="field">
      {label}
      <select value={value} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option.value} value={option.value}>
            {option.name}
          </option>
        ))}
      </select>
    </label>
  );
}

export function NameField({ label, value, onChange }: FieldProps<string>): JSX.Element {
  return (
    <label class="field">
      {label}
      <input
        required
        maxLength={24}
        autoComplete="nickname"
        value={value}
        onInput={(event) => onChange(event.currentTarget.value)}
      />
    </label>
  );
}

/** A handler for a form's `onSubmit`. */
export function submitting(handle: () => void): (event: Event) => void {
  return (event) => {
    event.preventDefault();
    handle();
  };
}
