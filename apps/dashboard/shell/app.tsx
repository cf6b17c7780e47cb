import { QueryClientProvider } from '@tanstack/preact-query';
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { ClusterPage } from '../cluster/cluster-page.js';
import { queries } from '../data/answer.js';
import { toHubTime } from '../data/clock.js';
import { connection, contact, type LiveFleet, selectorsInRoute, useLiveFleet } from '../data/live-fleet.js';
import { route } from '../data/route.js';
import { session } from '../data/token.js';
import { sentence } from '../figures/words.js';
import { FitPage } from '../fit/fit-page.js';
import { FleetPage } from '../fleet/fleet-page.js';
import { JoinGuide } from '../fleet/join-guide.js';
import { Age } from '../parts/age.js';
import { Notice } from '../parts/panel.js';
import { UsagePage } from '../usage/usage-page.js';
import { CallerLine } from './caller.js';
import { Header } from './header.js';
import { restoreScroll } from './scroll.js';
import { SignIn } from './sign-in.js';

interface Page {
  title: string;
  render: (fleet: LiveFleet) => JSX.Element;
}

const FLEET: Page = { title: 'Fleet', render: (fleet) => <FleetPage fleet={fleet} /> };

const PAGES = new Map<string, Page>([
  ['/usage', { title: 'Usage', render: ({ clusters }) => <UsagePage clusters={clusters} /> }],
  ['/fit', { title: 'Will it fit?', render: ({ clusters }) => <FitPage clusters={clusters} /> }],
  ['/join', { title: 'Join a cluster', render: ({ clusters }) => <JoinGuide clusters={clusters} /> }],
]);

function pageAt(path: string): Page {
  const name = /^\/clusters\/(.+)$/.exec(path)?.[1];
  if (name) return { title: name, render: (fleet) => <ClusterPage key={name} name={name} fleet={fleet} /> };
  return PAGES.get(path) ?? FLEET;
}

export function App(): JSX.Element {
  const { token, problem } = session.value;
  return (
    <QueryClientProvider client={queries}>
      {token ? <Pages key={token} problem={problem} /> : <SignIn problem={problem} />}
    </QueryClientProvider>
  );
}

function Pages({ problem }: { problem?: string }): JSX.Element {
  const { path } = route.value;
  const page = pageAt(path);
  const fleet = useLiveFleet(page === FLEET ? selectorsInRoute() : {});
  const main = useRef<HTMLElement>(null);
  const isBehind = connection.value === 'Offline' || (connection.value === 'Connecting' && !!fleet.clusters);

  useLayoutEffect(() => {
    document.title = `${page.title} · fleetgauge`;
    // Screen readers and the Tab key start from the top of the new page, as after a real page load.
    main.current?.focus({ preventScroll: true });
    restoreScroll();
  }, [path]);

  return (
    <>
      <Header path={path} showsConnection={!fleet.refusal} />
      <main ref={main} tabIndex={-1} class={isBehind ? 'page offline' : 'page'}>
        {isBehind && !fleet.refusal && <Outage hasFigures={!!fleet.clusters} />}
        {problem && <Notice tone="warn">{sentence(problem)}</Notice>}
        <CallerLine />
        {page.render(fleet)}
      </main>
    </>
  );
}

function Outage({ hasFigures }: { hasFigures: boolean }): JSX.Element {
  const { time, failure } = contact.value;
  return (
    <div class="outage">
      <Notice tone={failure ? 'bad' : 'warn'}>
        <b>{failure ? 'The hub is out of reach.' : 'Waiting for the hub.'}</b>{' '}
        {hasFigures && time !== undefined && (
          <span aria-live="off">
            What you see was last updated <Age time={toHubTime(time)} />.{' '}
          </span>
        )}
        The page keeps trying. {failure && <span class="cause">{sentence(failure)}</span>}
      </Notice>
    </div>
  );
}
