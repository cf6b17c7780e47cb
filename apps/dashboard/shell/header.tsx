import type { JSX } from 'preact';
import { connection } from '../data/live-fleet.js';
import { signOutEverywhere } from '../data/single-sign-on.js';
import icon from '../icon.svg';
import { Badge } from '../parts/badge.js';
import { switchTheme } from './theme.js';

const TONES = { Live: 'good', Connecting: 'warn', Offline: 'bad' } as const;

export function Brand(): JSX.Element {
  return (
    <>
      <img src={icon} alt="" width={26} height={26} />
      fleetgauge
    </>
  );
}

export function Header({ path, showsConnection }: { path: string; showsConnection: boolean }): JSX.Element {
  const link = (to: string, title: string): JSX.Element => (
    <a href={`#${to}`} aria-current={path === to ? 'page' : undefined}>
      {title}
    </a>
  );
  return (
    <header class="top">
      <button type="button" class="skip" onClick={() => document.querySelector('main')?.focus()}>
        Skip to content
      </button>
      <a class="brand" href="#/">
        <Brand />
      </a>
      <nav aria-label="Pages">
        {link('/', 'Fleet')}
        {link('/usage', 'Usage')}
        {link('/fit', 'Will it fit?')}
        <a href="docs">API</a>
      </nav>
      <div class="controls">
        {showsConnection && <Badge tone={TONES[connection.value]}>{connection.value}</Badge>}
        <button
          type="button"
          class="quiet"
          aria-label="Switch theme"
          title="Switch theme"
          onClick={switchTheme}
        >
          <svg width="16" height="16" viewBox="0 0 16 16" aria-hidden="true">
            <circle cx="8" cy="8" r="6.5" fill="none" stroke="currentColor" stroke-width="1.5" />
            <path d="M8 1.5a6.5 6.5 0 0 1 0 13z" fill="currentColor" />
          </svg>
        </button>
        <button type="button" class="quiet" onClick={signOutEverywhere}>
          Sign out
        </button>
      </div>
    </header>
  );
}
