import { type Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { expectText, region } from './browser.js';
import { describeDashboard, HUB_AWAY, row, snapshot } from './scene.js';

async function setHidden(page: Page, hidden: boolean) {
  await page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${hidden}, configurable: true });
    document.dispatchEvent(new Event('visibilitychange', { bubbles: true }));
    new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))`);
}

describeDashboard('the connection to the hub', (scene) => {
  const { join, open } = scene;

  test("takes ages from the hub's clock, and renews them on a heartbeat that changes nothing", async () => {
    await join('quiet', snapshot(1));
    const page = await open();
    await page.clock.setSystemTime(Date.now() + 86_400_000);
    const observed = row(page, 'quiet').locator('time');
    const before = await observed.getAttribute('datetime');
    await scene.admin.pushSnapshot('quiet', snapshot(1));
    await expect.poll(() => observed.getAttribute('datetime')).not.toBe(before);
    await expectText(observed).toMatch(/^\d+s ago$/);
  });

  test('asks again for a panel that failed to load, though nothing has changed', async () => {
    await join('unlucky', snapshot(1));
    const page = await open('#/', { expectedErrors: /net::ERR_FAILED/ });
    await page.route('**/nodes', (route) => route.abort());
    await page.goto(`${scene.hub.url}/#/clusters/unlucky?view=nodes`);
    await expectText(region(page, 'Free room by node')).toContain('Cannot reach the hub');
    await page.unrouteAll();
    await expectText(region(page, 'Free room by node')).toContain('3 free over 1 open node');
  });

  test('says when the hub is out of reach, keeps the figures, and catches up afterwards', async () => {
    await join('kept', snapshot(1));
    const page = await open('#/', HUB_AWAY);
    await expectText(region(page, 'CPU')).toContain('1 of 4');
    await scene.hub.service.stop();
    await expectText(page.getByRole('alert')).toContain('The hub is out of reach');
    await expectText(row(page, 'kept')).toContain('25% 1 of 4');

    await scene.hub.service.start();
    await scene.admin.pushSnapshot('kept', snapshot(2));
    await expectText(row(page, 'kept')).toContain('50% 2 of 4');
    await expect.poll(() => page.getByRole('alert').count()).toBe(0);
  });

  test.each(['SIGKILL', 'SIGSTOP'] as const)(
    'gives the true age when a hidden tab is shown after %s, and is not live',
    async (signal) => {
      await join('kept', snapshot(1));
      const page = await open('#/', HUB_AWAY);
      await expectText(region(page, 'CPU')).toContain('1 of 4');
      await setHidden(page, true);
      const { service } = scene.hub;
      if (signal === 'SIGKILL') await service.stop();
      else service.signal(signal);
      try {
        await page.clock.setSystemTime(Date.now() + 45_000);
        await setHidden(page, false);
        expect(await page.getByRole('banner').innerText()).not.toContain('Live');
        await expectText(page.getByRole('main')).toMatch(/last updated [45]\ds ago/);
      } finally {
        if (signal === 'SIGKILL') await service.start();
        else service.signal('SIGCONT');
      }
      await expectText(page.getByRole('banner')).toContain('Live');
    },
  );

  test('stops saying "Live" for a frozen hub before any request has timed out', async () => {
    const page = await open();
    scene.hub.service.signal('SIGSTOP');
    try {
      await expectText(page.getByRole('banner')).toContain('Connecting');
      await expectText(page.getByRole('main')).toContain('Waiting for the hub');
    } finally {
      scene.hub.service.signal('SIGCONT');
    }
    await expectText(page.getByRole('banner')).toContain('Live');
  });

  test('says so when the totals alone cannot be read, with their age', async () => {
    await join('one', snapshot(1));
    const page = await open('#/', HUB_AWAY);
    await expectText(region(page, 'CPU')).toContain('1 of 4');
    await page.route('**/v1/fleet', (route) => route.fulfill({ status: 503 }));
    await scene.push('one', snapshot(3));
    await expectText(page.getByRole('main')).toMatch(/The totals cannot be read. Last updated \d+s ago/);
    await expectText(row(page, 'one')).toContain('3 of 4');

    await page.unrouteAll();
    await expectText(region(page, 'CPU')).toContain('3 of 4');
    expect(await page.getByRole('main').innerText()).not.toContain('cannot be read');
  });
});
