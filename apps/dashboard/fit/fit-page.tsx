import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { useAnswer } from '../data/answer.js';
import { hub } from '../data/hub-client.js';
import { param } from '../data/route.js';
import { sentence } from '../figures/words.js';
import { Awaited, Empty, Notice, Panel, Warnings } from '../parts/panel.js';
import { FitTable } from './fit-table.js';
import { ManifestForm } from './manifest-form.js';
import { type Checked, checked, draft } from './pasted.js';

export function FitPage({ clusters }: { clusters?: Cluster[] }): JSX.Element {
  const asked = checked.value;
  return (
    <>
      <div>
        <h1>Will it fit?</h1>
        <p class="muted">What kube-scheduler would bind in each cluster, node by node.</p>
      </div>
      <div class="fit">
        <ManifestForm />
        <Panel
          title="Room per cluster"
          note={asked && draft.value !== asked.text && 'for the manifest before your edit'}
        >
          {!asked && <Empty>Paste a manifest, or try an example.</Empty>}
          {asked?.error && <Notice tone="bad">{sentence(asked.error)}</Notice>}
          <Warnings warnings={asked?.warnings} />
          {asked?.manifest && (
            <>
              <Picker asked={asked} />
              <Room key={asked.text} asked={asked} clusters={clusters} />
            </>
          )}
        </Panel>
      </div>
    </>
  );
}

function Picker({ asked }: { asked: Checked }): JSX.Element | null {
  const { manifest, leftOut } = asked;
  if (manifest!.workloads.length < 2) return null;
  const toggle = (index: number): void => {
    checked.value = {
      ...asked,
      leftOut: leftOut.includes(index) ? leftOut.filter((each) => each !== index) : [...leftOut, index],
    };
  };
  return (
    <div class="toolbar picker" role="group" aria-label="Workloads to count">
      <span class="muted">Count together:</span>
      {manifest!.workloads.map((title, index) => (
        <label key={index} class="check">
          <input type="checkbox" checked={!leftOut.includes(index)} onChange={() => toggle(index)} /> {title}
        </label>
      ))}
    </div>
  );
}

function Room({ asked, clusters }: { asked: Checked; clusters?: Cluster[] }): JSX.Element {
  const scope = {
    namespace: param('namespace'),
    labelSelector: param('labels'),
    nodeGroup: param('group'),
    topologyKey: param('topology'),
  };
  const answer = useAnswer({
    key: ['fit', asked.text, asked.leftOut, scope],
    version: clusters,
    leastPauseMs: 1000,
    ask: () =>
      hub.fit({
        workload: asked.manifest!.without(asked.leftOut),
        ...scope,
        include: ['preemption', 'scaleUp'],
      }),
  });
  return <Awaited answer={answer}>{(value) => <FitTable answer={value} clusters={clusters} />}</Awaited>;
}
