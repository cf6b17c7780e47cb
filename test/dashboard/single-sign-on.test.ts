import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair } from 'jose';
import Provider from 'oidc-provider';
import type { Page } from 'playwright-core';
import { afterAll, expect, test } from 'vitest';
import { startEmbeddedHub } from '../support/hub.js';
import { scratchFiles } from '../support/scratch-files.js';
import { freePort } from '../support/service.js';
import { axeFindings, expectText, openTab } from './browser.js';
import { describeDashboard, names, snapshot } from './scene.js';

const save = scratchFiles();
const GROUPS: Record<string, string[]> = { developer: ['shop'], brief: ['shop'], visitor: ['guests'] };
const CLIENT_SECRET = 'secret-for-tests-only';
const server = createServer();
const port = await freePort();
const issuer = `http://127.0.0.1:${port}`;
const page = (body: string) => `<!doctype html><title>Provider</title><link rel="icon" href="data:,">${body}`;
let tokensIssued = 0;
afterAll(() => server.close().closeAllConnections());

/** A real OpenID provider. Only its two pages are ours, since its own load a font from elsewhere. */
async function startProvider(hubUrl: string) {
  const { privateKey } = await generateKeyPair('RS256', { extractable: true });
  const back = [`${hubUrl}/`];
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: 'hub',
        client_secret: CLIENT_SECRET,
        redirect_uris: back,
        post_logout_redirect_uris: back,
      },
    ],
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: ['for-tests-only'] },
    pkce: { required: () => true },
    claims: { email: ['email'], groups: ['groups'] },
    conformIdTokenClaims: false,
    ttl: {
      IdToken: (context) => (context.oidc.account?.accountId === 'brief' ? 8 : 600),
      Session: 600,
      Grant: 600,
      Interaction: 600,
      AccessToken: 600,
    },
    findAccount: (_context, sub) => ({
      accountId: sub,
      claims: () => ({ sub, email: `${sub}@example.com`, groups: GROUPS[sub] }),
    }),
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: {
        logoutSource: (context, form) =>
          void (context.body = page(
            `${form}<button form="op.logoutForm" name="logout" value="yes">End session</button>`,
          )),
      },
    },
  });
  provider.on('grant.success', () => tokensIssued++);
  const serve = provider.callback();
  server.on('request', (request, response) => {
    if (!request.url!.startsWith('/interaction/')) return void serve(request, response);
    if (request.method === 'GET')
      return void response
        .setHeader('content-type', 'text/html')
        .end(page('<form method="post"><input name="user" aria-label="User"></form>'));
    void text(request).then(async (body) => {
      const accountId = new URLSearchParams(body).get('user')!;
      const grant = new provider.Grant({ accountId, clientId: 'hub' });
      grant.addOIDCScope('openid email groups');
      await provider.interactionFinished(request, response, {
        login: { accountId },
        consent: { grantId: await grant.save() },
      });
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
}

async function start() {
  const groups = [{ group: 'shop', role: 'reader', team: 'shop', clusterSelector: 'env=prod' }];
  const config = save({ issuer, clientId: 'hub', scopes: ['email', 'groups'], groups });
  const hub = await startEmbeddedHub(['--stale-after', '1h', '--oidc-config', config], {
    variables: { FLEETGAUGE_OIDC_CLIENT_SECRET: CLIENT_SECRET },
  });
  await startProvider(hub.url);
  return hub;
}

describeDashboard(
  'single sign-on',
  (scene) => {
    const open = (rest: string) =>
      openTab(scene.browser, `${scene.hub.url}/${rest}`, {
        otherOrigin: issuer,
        expectedErrors: /status of (40[13]|503)/,
      });
    const leave = (tab: Page) => tab.getByRole('button', { name: 'Continue with single sign-on' }).click();
    async function signIn(tab: Page, user: string) {
      await leave(tab);
      await tab.getByLabel('User').fill(user);
      await tab.keyboard.press('Enter');
      await tab.waitForURL(`${scene.hub.url}/**`);
    }

    test("signs in to the page that was asked for, within the group's scope, and signs out at the provider too", async () => {
      await scene.join('prod', snapshot(1), { labels: { env: 'prod' } });
      await scene.join('dev', snapshot(1));
      const tab = await open('#/?sort=name');
      await signIn(tab, 'developer');
      await expectText(names(tab)).toBe('prod');
      await expectText(tab.getByRole('main')).toContain(
        'Signed in as developer@example.com (reader, team shop). You see only the clusters with env=prod.',
      );
      expect([tab.url(), await axeFindings(tab)]).toEqual([`${scene.hub.url}/#/?sort=name`, []]);

      await tab.getByRole('button', { name: 'Sign out' }).click();
      await tab.getByRole('button', { name: 'End session' }).click();
      await tab.getByRole('button', { name: 'Continue with single sign-on' }).waitFor();
      expect([await tab.evaluate('sessionStorage.length'), await axeFindings(tab)]).toEqual([0, []]);
      await leave(tab);
      await tab.getByLabel('User').waitFor();
    });

    test('gets a new token without asking when one expires', async () => {
      await scene.join('prod', snapshot(1), { labels: { env: 'prod' } });
      const [tab, before] = [await open(''), tokensIssued];
      await signIn(tab, 'brief');
      await expect.poll(() => tokensIssued).toBe(before + 2);
      await tab.getByRole('link', { name: 'prod', exact: true }).waitFor();
    });

    test('lets in neither someone without a mapped group nor an answer that this tab did not ask for', async () => {
      const tab = await open('');
      await signIn(tab, 'visitor');
      await tab.getByText('You are in no group that has access to this hub').waitFor();
      await tab.goto(`${scene.hub.url}/?code=planted&state=planted`);
      await expectText(tab.getByRole('main')).toContain('That sign-in was not started in this tab');

      const other = await open('');
      await leave(other);
      await other.getByLabel('User').waitFor();
      await other.goto(`${scene.hub.url}/?code=planted&state=planted`);
      await expectText(other.getByRole('main')).toContain('The provider did not sign you in');
    });

    test("says so when the provider is down, and still takes the hub's own tokens", async () => {
      server.close().closeAllConnections();
      const body = { redirectUri: `${scene.hub.url}/` };
      await expect.poll(async () => (await scene.send('POST', '/auth/start', body)).status).toBe(503);
      const tab = await open('');
      await leave(tab);
      await expectText(tab.getByRole('main')).toContain('The sign-in provider cannot be reached');
      await tab.getByLabel('Token').fill((await scene.admin.createToken({ role: 'reader' })).token);
      await tab.keyboard.press('Enter');
      await tab.getByText('Live', { exact: true }).waitFor();
    });
  },
  start,
);
