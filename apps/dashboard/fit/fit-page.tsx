import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { Cluster } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { useParam } from '../data/route.js';
import { sentence } from '../figures/words.js';
import { Field } from '../parts/controls.js';
import { Empty, Notice, Panel } from '../parts/panel.js';
import { EXAMPLES } from './examples.js';
import { FitTable, unitOf } from './fit-table.js';

/** Kept out of the URL: a manifest may hold secrets, which would reach the browser's history and shared links. */
const KEY = 'fleetgauge.manifest';

export function FitPage({ clusters }: { clusters?: Cluster[] }): JSX.Element {
  const [manifest, setManifest] = useState(sessionStorage.getItem(KEY) ?? '');
  const [draft, setDraft] = useState(manifest);
  // Kept apart from the answer, since a warning often explains why the hub refuses the manifest.
  const [read, setRead] = useState<{ manifest: string; warnings: string[] }>();
  const scope = {
    namespace: useParam('namespace'),
    labelSelector: useParam('labels'),
    nodeGroup: useParam('group'),
  };
  const { value, error } = useAnswer(JSON.stringify([manifest, scope]), clusters, async () => {
    if (!manifest) return undefined;
    // The parser is larger than the rest of the page, so it loads when first needed.
    const { parseManifest } = await import('./manifest.js');
    const warnings: string[] = [];
    const workload = parseManifest(manifest, (warning) => warnings.push(warning));
    setRead({ manifest, warnings });
    sessionStorage.setItem(KEY, manifest);
    return hub.fit({ workload, ...scope });
  });

  function ask(text: string): void {
    setDraft(text);
    setManifest(text);
  }

  return (
    <>
      <div>
        <h1>Will it fit?</h1>
        <p class="muted">
          The replicas that kube-scheduler would bind right now in each cluster, node by node.
        </p>
      </div>
      <div class="fit">
        <form
          class="panel"
          onSubmit={(event) => {
            event.preventDefault();
            ask(draft);
          }}
        >
          <label class="field">
            <span>Manifest</span>
            <textarea
              required
              rows={18}
              wrap="off"
              spellcheck={false}
              placeholder={'Paste a Deployment, a training job or a\nwhole release, as YAML or JSON'}
              value={draft}
              onInput={({ currentTarget }) => setDraft(currentTarget.value)}
              onKeyDown={({ key, ctrlKey, metaKey }) => key === 'Enter' && (ctrlKey || metaKey) && ask(draft)}
            />
          </label>
          <Field label="Cluster label selector" param="labels" example="All clusters" />
          <div class="pair">
            <Field label="Namespace" param="namespace" example="The manifest’s" />
            <Field label="Node group" param="group" example="All nodes" />
          </div>
          <button class="primary" title="Ctrl+Enter">
            Check fit
          </button>
        </form>
        <Panel
          title={`${unitOf(value).title} per cluster`}
          note={value && draft !== manifest && 'for the manifest before your edit'}
          controls={
            <>
              <span class="muted">Try:</span>
              {Object.entries(EXAMPLES).map(([title, text]) => (
                <button key={title} type="button" onClick={() => ask(text)}>
                  {title}
                </button>
              ))}
            </>
          }
        >
          {error && <Notice tone="bad">{sentence(error)}</Notice>}
          {read?.manifest === manifest &&
            read.warnings.map((warning, index) => (
              <Notice key={index} tone="warn">
                {sentence(warning)}
              </Notice>
            ))}
          {value?.warnings?.map((warning, index) => (
            <Notice key={index} tone="warn">
              {warning}
            </Notice>
          ))}
          {value ? (
            <FitTable answer={value} />
          ) : (
            !error && <Empty>{manifest ? 'Counting…' : 'Paste a manifest, or try an example.'}</Empty>
          )}
        </Panel>
      </div>
    </>
  );
}
