import type { JSX } from 'preact';
import { Field } from '../parts/controls.js';
import { NODE_LABELS } from '../parts/labels.js';
import { EXAMPLES } from './examples.js';
import { check, draft, replaced } from './pasted.js';

function tryExample(text: string): void {
  if (draft.value.trim() && !Object.values(EXAMPLES).includes(draft.value)) replaced.value = draft.value;
  void check(text);
}

function undo(): void {
  void check(replaced.value!);
  replaced.value = undefined;
}

export function ManifestForm(): JSX.Element {
  return (
    <form
      class="panel"
      onSubmit={(event) => {
        event.preventDefault();
        void check(draft.value);
      }}
    >
      <label class="field">
        <span>Manifest</span>
        <textarea
          required
          rows={16}
          wrap="off"
          spellcheck={false}
          autocomplete="off"
          placeholder={'Paste a Deployment, a training job or a\nwhole release, as YAML or JSON'}
          value={draft.value}
          onInput={({ currentTarget }) => (draft.value = currentTarget.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) =>
            key === 'Enter' && (ctrlKey || metaKey) && currentTarget.form!.requestSubmit()
          }
        />
      </label>
      <div class="toolbar">
        <span class="muted">Try:</span>
        {Object.entries(EXAMPLES).map(([title, text]) => (
          <button key={title} type="button" onClick={() => tryExample(text)}>
            {title}
          </button>
        ))}
        {replaced.value && (
          <button type="button" onClick={undo}>
            Undo: back to my manifest
          </button>
        )}
      </div>
      <div class="pair">
        <Field label="Cluster label selector" param="labels" example="All clusters" />
        <Field label="Namespace" param="namespace" example="The manifest’s" />
        <Field label="Node group" param="group" example="All nodes" />
        <Field label="Keep within one" param="topology" example="A node label" suggestions={NODE_LABELS} />
      </div>
      <button class="primary" title="Ctrl+Enter">
        Check fit
      </button>
    </form>
  );
}
