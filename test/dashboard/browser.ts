import axe from 'axe-core';
import { type Browser, type BrowserContextOptions, chromium, type Locator, type Page } from 'playwright-core';
import { expect, onTestFinished } from 'vitest';
import { program } from '../support/programs.js';

export const launchChromium = () => chromium.launch({ executablePath: program('chromium') });

export interface TabOptions extends BrowserContextOptions {
  /** Chromium logs every failed request as an error, even one that the test brings about. */
  expectedErrors?: RegExp;
  /** One that the tab may be sent to. */
  otherOrigin?: string;
}

/** A tab with storage of its own. The test fails if it logs an error, breaks the CSP or calls another origin. */
export async function openTab(
  browser: Browser,
  url: string,
  { expectedErrors, otherOrigin, ...options }: TabOptions = {},
) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => {
    if (message.type() === 'error' && !expectedErrors?.test(message.text())) faults.push(message.text());
  });
  page.on('request', (request) => {
    const { origin, protocol } = new URL(request.url());
    if (protocol !== 'data:' && ![new URL(url).origin, otherOrigin].includes(origin))
      faults.push(`requested ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Polls the text as it is laid out, with each run of white space as one space. */
export const expectText = (locator: Locator): ReturnType<typeof expect.poll<string>> =>
  expect.poll(async () => (await locator.allInnerTexts()).join(' ').replace(/\s+/g, ' ').trim());

export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true });

export async function axeFindings(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<Pick<axe.AxeResults, 'violations'>>(
    "axe.run({ resultTypes: ['violations'] }).then(({ violations }) => ({ violations }))",
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
  );
}
