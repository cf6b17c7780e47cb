import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { ClusterPage } from '../cluster/cluster-page.js';
import { useLiveFleet } from '../data/live-fleet.js';
import { route } from '../data/route.js';
import { session } from '../data/token.js';
import { sentence } from '../figures/words.js';
import { FitPage } from '../fit/fit-page.js';
import { FleetPage, selectorsIn } from '../fleet/fleet-page.js';
import { Age } from '../parts/age.js';
import { Notice } from '../parts/panel.js';
import { Header } from './header.js';
import { SignIn } from './sign-in.js';

export function App(): JSX.Element {
  const { token, endedBecause } = session.use();
  return token ? <Pages key={token} /> : <SignIn endedBecause={endedBecause} />;
}

function Pages(): JSX.Element {
  const { path, params } = route.use();
  const cluster = /^\/clusters\/(.+)$/.exec(path)?.[1];
  const isFit = path === '/fit';
  const selectors = cluster || isFit ? {} : selectorsIn(params);
  const fleet = useLiveFleet(selectors);
  const main = useRef<HTMLElement>(null);

  useEffect(() => {
    document.title = `${cluster ?? (isFit ? 'Will it fit?' : 'Fleet')} · fleetgauge`;
    // Screen readers and the Tab key start from the top of the new page, as after a real page load.
    main.current?.focus({ preventScroll: true });
    scrollTo(0, 0);
  }, [path]);

  return (
    <>
      <Header path={path} fleet={fleet} />
      <main ref={main} tabIndex={-1} class={fleet.outage ? 'page offline' : 'page'}>
        {fleet.outage && (
          <div class="outage">
            <Notice tone="bad">
              <b>The hub is out of reach.</b> What you see was last updated{' '}
              <span aria-live="off">
                <Age time={fleet.outage.since} />
              </span>
              , and the page keeps trying. <span class="cause">{sentence(fleet.outage.cause)}</span>
            </Notice>
          </div>
        )}
        {fleet.refusal && <Notice tone="bad">{sentence(fleet.refusal)}</Notice>}
        {cluster ? (
          <ClusterPage key={cluster} name={cluster} clusters={fleet.clusters} />
        ) : isFit ? (
          <FitPage clusters={fleet.clusters} />
        ) : (
          <FleetPage fleet={fleet} selectors={selectors} />
        )}
      </main>
    </>
  );
}
