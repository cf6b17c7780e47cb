// Controls whose state is a parameter of the URL.
import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { param as paramOf, setParams } from '../data/route.js';

interface ChoiceProps {
  label: string;
  param: string;
  options: readonly string[];
  value: string;
  titleOf?: (option: string) => string;
}

export function Choice({ label, param, options, value, titleOf = String }: ChoiceProps): JSX.Element {
  return (
    <div class="choice" role="group" aria-label={label}>
      {options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === value}
          onClick={() => setParams({ [param]: option })}
        >
          {titleOf(option)}
        </button>
      ))}
    </div>
  );
}

interface FieldProps {
  label: string;
  param: string;
  example: string;
  /** Applies the text at each keystroke. The default waits for Enter or blur, since half a selector is an error. */
  instant?: boolean;
  /** The parameter with the page of the table that it filters. */
  pageParam?: string;
  suggestions?: string[];
}

export function Field({
  label,
  param,
  example,
  instant,
  pageParam = 'page',
  suggestions,
}: FieldProps): JSX.Element {
  const applied = paramOf(param) ?? '';
  const [draft, setDraft] = useState(applied);
  useLayoutEffect(() => setDraft(applied), [applied]);
  const apply = (text: string): void => setParams({ [param]: text, [pageParam]: undefined });
  return (
    <label class="field">
      <span>{label}</span>
      <input
        type="search"
        value={draft}
        placeholder={example}
        spellcheck={false}
        autocapitalize="off"
        list={suggestions && `${param}-suggestions`}
        onInput={({ currentTarget: { value } }) => {
          setDraft(value);
          if (instant || value === '' || suggestions?.includes(value)) apply(value);
        }}
        onChange={({ currentTarget }) => apply(currentTarget.value.trim())}
      />
      {suggestions && (
        <datalist id={`${param}-suggestions`}>
          {suggestions.map((suggestion) => (
            <option key={suggestion} value={suggestion} />
          ))}
        </datalist>
      )}
    </label>
  );
}

export function Switch({ label, param }: { label: string; param: string }): JSX.Element {
  return (
    <label class="check">
      <input
        type="checkbox"
        checked={!!paramOf(param)}
        onChange={({ currentTarget }) => setParams({ [param]: currentTarget.checked ? 'yes' : undefined })}
      />
      {label}
    </label>
  );
}
