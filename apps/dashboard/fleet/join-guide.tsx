import type { JSX } from 'preact';
import type { Cluster } from '#contracts/cluster.js';
import { HUB_URL } from '../data/hub-client.js';
import { figuresAge } from '../figures/health.js';
import { counted } from '../figures/words.js';
import { Badge } from '../parts/badge.js';

/** A push under a name that is taken would replace that cluster's figures. */
function unusedName(clusters: Cluster[]): string {
  const taken = new Set(clusters.map(({ name }) => name));
  let number = 1;
  while (taken.has(`prod-${number}`)) number++;
  return `prod-${number}`;
}

/** It goes on with the name of a cluster that is registered and has no figures yet, if there is one. */
export function JoinGuide({ clusters = [] }: { clusters?: Cluster[] }): JSX.Element {
  const waiting = clusters.find((cluster) => !figuresAge(cluster))?.name;
  const name = waiting ?? unusedName(clusters);
  const joined = clusters.filter(figuresAge).length;
  const target = `--hub ${HUB_URL} --cluster ${name}`;
  return (
    <section class="panel guide">
      <h1>Join a cluster</h1>
      <p class="muted">
        Its figures appear as soon as it reports.{' '}
        {joined > 0 && <a href="#/">Reporting so far: {counted(joined, 'cluster')}</a>}
      </p>
      <ol>
        <li>
          <h2>Install the command</h2>
          <p class="muted">In a clone of fleetgauge, with Node 20.19 or later:</p>
          <pre>{'npm install --global "./$(npm pack --silent)"'}</pre>
        </li>
        <li>
          <h2>Register the cluster {waiting && <Badge tone="good">{`${waiting} is registered`}</Badge>}</h2>
          <p class="muted">
            This prints a token for the cluster. Away from the hub’s machine, put an admin token in{' '}
            <code>FLEETGAUGE_TOKEN</code> first.
          </p>
          <pre>{`fleetgauge join ${name} --hub ${HUB_URL}`}</pre>
        </li>
        <li>
          <h2>Send its nodes and pods</h2>
          <p class="muted">
            Start the agent with that token, where kubectl reaches the cluster. It only reads.
          </p>
          <pre>{`FLEETGAUGE_TOKEN=... fleetgauge agent ${target}`}</pre>
          <p class="muted">Or push one snapshot, with no agent:</p>
          <pre>{`kubectl get nodes,pods -A -o json |\n  FLEETGAUGE_TOKEN=... fleetgauge push ${target} -f -`}</pre>
        </li>
      </ol>
      <p class="muted">
        Only looking? Start the hub with <code>--all-contexts</code> to follow every cluster in your
        kubeconfig, or with <code>--demo</code> for a sample fleet.
      </p>
    </section>
  );
}
