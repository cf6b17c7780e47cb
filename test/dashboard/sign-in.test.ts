import { expect, test } from 'vitest';
import { ADMIN_TOKEN } from '../support/hub.js';
import { axeFindings, expectText, openTab, region } from './browser.js';
import { describeDashboard, names, snapshot } from './scene.js';

describeDashboard('signing in', (scene) => {
  const { join, open } = scene;

  test('is served under a strict policy that leaves the API docs working', async () => {
    const policy = (await fetch(scene.hub.url)).headers.get('content-security-policy');
    expect(policy).toContain("default-src 'none'");
    expect(policy).not.toMatch(/unsafe|\*|data:/);
    await expectText(
      await openTab(scene.browser, `${scene.hub.url}/docs`).then((page) => page.locator('body')),
    ).toContain('/v1/clusters');
  });

  test("signs in from the hub's link, forgets the link, and shows an empty fleet how to join", async () => {
    const page = await openTab(scene.browser, `${scene.hub.url}/#token=${ADMIN_TOKEN}`);
    await expectText(page.getByRole('main')).toContain(`fleetgauge join prod-1 --hub ${scene.hub.url}`);
    const history = await (await page.context().newCDPSession(page)).send('Page.getNavigationHistory');
    expect(history.entries.map(({ url }) => url)).toEqual(['about:blank', `${scene.hub.url}/#/`]);
    expect(await axeFindings(page)).toEqual([]);

    await page.reload();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.reload();
    await expectText(page.getByRole('heading')).toBe('Sign in');
  });

  test('asks for a token, says why one is refused, and signs out when it is revoked', async () => {
    await join('one', snapshot(1));
    const page = await openTab(scene.browser, `${scene.hub.url}/#/clusters/one`, {
      expectedErrors: /status of 40[13]/,
    });
    const enter = async (token: string) => {
      await page.getByLabel('Token').fill(token);
      await page.keyboard.press('Enter');
    };
    await enter('wrong');
    await expectText(page.getByRole('alert')).toContain('token is unknown');
    await enter((await scene.admin.createToken({ role: 'agent', cluster: 'one' })).token);
    await expectText(page.getByRole('alert')).toContain('not agent');
    expect(await axeFindings(page)).toEqual([]);

    const { id, token } = await scene.admin.createToken({ role: 'reader' });
    await enter(` ${token} `);
    await expectText(region(page, 'CPU')).toContain('1 of 4 requested');
    await scene.admin.revokeToken(id);
    await expectText(page.getByRole('main')).toMatch(/Sign in .*has been revoked/);
  });

  test.each([true, false])(
    'signs out a second tab too, which then fetches nothing (remembered: %s)',
    async (isRemembered) => {
      const first = await openTab(scene.browser, scene.hub.url);
      await first.getByLabel('Token').fill(ADMIN_TOKEN);
      await first.getByLabel('Stay signed in').setChecked(isRemembered);
      await first.getByRole('button', { name: 'Sign in' }).click();
      await expectText(first.getByRole('banner')).toContain('Live');
      const second = await first.context().newPage();
      await second.clock.install();
      await second.goto(`${scene.hub.url}/#${isRemembered ? '/' : `token=${ADMIN_TOKEN}`}`);
      await expectText(second.getByRole('banner')).toContain('Live');

      await first.getByRole('button', { name: 'Sign out' }).click();
      await expectText(second.getByRole('heading')).toBe('Sign in');
      const requests: string[] = [];
      second.on('request', (request) => requests.push(request.url()));
      await second.clock.runFor(60_000);
      await second.reload();
      await expectText(second.getByRole('heading')).toBe('Sign in');
      expect(requests.filter((url) => url.includes('/v1/'))).toEqual([]);
    },
  );

  test('keeps a valid sign-in when a link has an old token, and takes a good one', async () => {
    await join('one', snapshot(1));
    const page = await open('#/', { expectedErrors: /status of 401/ });
    await page.goto(`${scene.hub.url}/#token=old`);
    await expectText(page.getByRole('main')).toContain('The link’s token was not used');
    await page.reload();
    await expectText(names(page)).toBe('one');

    const { token } = await scene.admin.createToken({ role: 'reader' });
    await page.goto(`${scene.hub.url}/#token=${token}`);
    await expect.poll(() => page.evaluate("sessionStorage.getItem('fleetgauge.token')")).toBe(token);
  });

  test.each([`#/?labels=env%3Dprod&token=${ADMIN_TOKEN}`, `#token=${ADMIN_TOKEN}&labels=env%3Dprod`])(
    'keeps the filters of a link with a token: %s',
    async (fragment) => {
      await join('prod', snapshot(1), { labels: { env: 'prod' } });
      await join('other', snapshot(1));
      const page = await openTab(scene.browser, `${scene.hub.url}/${fragment}`);
      await expectText(names(page)).toBe('prod');
      expect(new URL(page.url()).hash).toBe('#/?labels=env%3Dprod');
    },
  );
});
