import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { expect, it } from 'vitest';
import { descriptorOf, OBJECT_SECTIONS } from '#domain/snapshot/sections.js';
import { REPOSITORY } from '../support/programs.js';

interface Rule {
  apiGroups?: string[];
  resources?: string[];
  verbs: string[];
}

const read = (file: string) => readFileSync(join(REPOSITORY, file), 'utf8');
const resources = OBJECT_SECTIONS.map((name) => descriptorOf(name).resource!);

// test/deploy checks that the chart's rules are those of this file.
it("deploy/agent-rbac.yaml lets the agent list and watch every section's resource, and no other", () => {
  const rules = (loadAll(read('deploy/agent-rbac.yaml')) as { rules?: Rule[] }[]).flatMap(
    ({ rules = [] }) => rules,
  );
  const granted = rules
    .filter(({ verbs }) => verbs.join() !== 'get')
    .flatMap(({ apiGroups = [], resources = [], verbs }) =>
      apiGroups.flatMap((group) => resources.map((plural) => `${verbs.join()} ${group}/${plural}`)),
    );
  expect(granted.sort()).toEqual(
    resources.map(({ group, plural }) => `list,watch ${group}/${plural}`).sort(),
  );
});

it('docs/agent.md gives the reason for each of those permissions, and says what each section sends', () => {
  const part = (title: string) => read('docs/agent.md').split(`## ${title}\n`)[1]!.split('\n## ')[0];
  for (const { plural } of resources) expect(part('Permissions')).toContain(plural);
  for (const name of OBJECT_SECTIONS) expect(part('What leaves the cluster')).toContain(`\`${name}\``);
});
