import type { JSX } from 'preact';
import { HUB_URL } from '../data/hub-client.js';

export function JoinGuide(): JSX.Element {
  return (
    <section class="panel guide">
      <h1>No clusters yet</h1>
      <p class="muted">Join one, and it appears here as soon as it reports.</p>
      <ol>
        <li>
          <h2>Register the cluster</h2>
          <p class="muted">This needs an admin token, and prints a token for the cluster’s agent.</p>
          <pre>{`fleetgauge join prod-1 --hub ${HUB_URL}`}</pre>
        </li>
        <li>
          <h2>Start its agent</h2>
          <p class="muted">Run it where kubectl reaches the cluster. It only reads.</p>
          <pre>{`FLEETGAUGE_TOKEN=... fleetgauge agent --hub ${HUB_URL} --cluster prod-1`}</pre>
        </li>
      </ol>
      <p class="muted">
        Only looking? Start the hub with <code>--all-contexts</code> to follow every cluster in your
        kubeconfig, or with <code>--demo</code> for a sample fleet.
      </p>
    </section>
  );
}
