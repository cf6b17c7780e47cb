import { type Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { node, podOf } from '../builders/objects.js';
import { ADMIN_TOKEN } from '../support/hub.js';
import { expectText, region } from './browser.js';
import { describeDashboard, snapshot, snapshotOf } from './scene.js';

const deployment = (name: string, replicas: number, cpu: number) => `kind: Deployment
metadata: {name: ${name}}
spec:
  replicas: ${replicas}
  template:
    spec:
      containers:
        - name: app
          resources: {requests: {cpu: ${cpu}}}
`;

const answer = (page: Page) => region(page, 'Room per cluster');

async function check(page: Page, manifest: string) {
  await page.getByRole('textbox', { name: 'Manifest' }).fill(manifest);
  await page.getByRole('button', { name: 'Check fit' }).click();
}

describeDashboard('Will it fit?', (scene) => {
  const { join, open } = scene;

  test('counts the replicas that fit with reasons, and neither sends nor keeps a Secret', async () => {
    await join('roomy', snapshot(0, 1));
    await join('shredded', snapshot(3, 3, 3));
    await join('unknown');
    const page = await open('#/fit', { expectedErrors: /status of 400/ });
    const manifest = `kind: Secret\nstringData: {password: hunter2}\n---\n${deployment('web', 2, 2)}`;
    const [request] = await Promise.all([page.waitForRequest('**/v1/fit'), check(page, manifest)]);
    expect(request.postData()).not.toContain('hunter2');
    await expectText(answer(page)).toContain('Fits now in 1 of 3 clusters room for 3 replicas in all');
    await expectText(answer(page)).toMatch(
      /shredded \w+ ago Falls short 2 replicas short of 2 0 0 unknown 3 nodes: insufficient cpu.* unknown never Unknown unknown/,
    );
    expect(
      await page.evaluate('JSON.stringify([sessionStorage, localStorage, location, history.state])'),
    ).not.toContain('hunter2');

    await scene.push('shredded', snapshot(4, 4, 1));
    await expectText(answer(page)).toContain('room for 4 replicas in all');
    await check(page, manifest.replace('cpu: 2', 'cpu: lots'));
    await expectText(page.getByRole('alert')).toContain('resources.requests.cpu');

    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByLabel('Token').fill(ADMIN_TOKEN);
    await page.keyboard.press('Enter');
    expect(await page.getByRole('textbox', { name: 'Manifest' }).inputValue()).toBe('');
  });

  test('counts a release whole, says what it counted and lacks, and lets the user pick', async () => {
    await join('small', snapshot(0));
    const page = await open('#/fit');
    const hook = deployment('migrate', 1, 1).replace('}', ', annotations: {helm.sh/hook: pre-install}}');
    await check(page, [deployment('web', 3, 1), deployment('api', 1, 3), hook].join('---\n'));
    await expectText(answer(page)).toContain('Deployment migrate is a Helm hook, and is left out');
    await expectText(answer(page)).toContain(
      'web: 3 pods, each requesting cpu 1 api: 1 pod requesting cpu 3',
    );
    await expectText(answer(page)).toContain('Falls short at least 2 cpu short 0');
    await page.getByLabel('Deployment api').uncheck();
    await expectText(answer(page)).toMatch(/Replicas now .* small \w+ ago Fits 4/);
  });

  test('counts a gang in copies, and within one domain if asked', async () => {
    const gpuNode = (name: string, rack: string) =>
      node(name, { cpu: '8', 'nvidia.com/gpu': '8' }, { labels: { rack } });
    await join(
      'gpus',
      snapshotOf([gpuNode('a', 'r1'), gpuNode('b', 'r1'), gpuNode('c', 'r2'), gpuNode('d', 'r3')]),
    );
    const page = await open('#/fit');
    await page.getByRole('button', { name: 'Gang' }).click();
    await expectText(answer(page)).toMatch(/Copies now .* gpus \w+ ago Fits 2/);
    await page.getByLabel('Keep within one').fill('rack');
    await page.keyboard.press('Enter');
    await expectText(answer(page)).toMatch(/Fits 1 .* Copies by rack: r1 \(1\)/);
  });

  test('shows the room with preemption and with scale-up beside the room now', async () => {
    const low = podOf('Job/batch', 'n', { cpu: '3' }, { priority: -5 });
    await join('preemptible', snapshotOf([node('n')], [low]));
    const nodePools = [{ name: 'main', nodeSelector: { pool: 'main' }, maxNodes: 3 }];
    await join('growing', snapshotOf([node('n', { cpu: '2' }, { labels: { pool: 'main' } })]), { nodePools });
    const page = await open('#/fit');
    await check(page, deployment('web', 4, 1));
    await expectText(answer(page)).toMatch(
      /growing \w+ ago With scale-up 2 replicas short of 4 2 2 6 adding 2 nodes in main/,
    );
    await expectText(answer(page)).toMatch(
      /preemptible \w+ ago With preemption 3 replicas short of 4 1 4 evicting 1 pod in default unknown/,
    );
  });

  test('gives a pasted manifest back after examples were tried', async () => {
    const page = await open('#/fit');
    const box = page.getByRole('textbox', { name: 'Manifest' });
    await box.fill(deployment('mine', 1, 1));
    for (const name of ['Web service', 'GPU job', 'Undo']) await page.getByRole('button', { name }).click();
    expect(await box.inputValue()).toBe(deployment('mine', 1, 1));
  });
});
