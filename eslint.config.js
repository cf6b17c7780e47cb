import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** For each folder, the folders it may import. docs/architecture.md explains the layers. */
const LAYERS = {
  'libs/domain': [],
  'libs/contracts': ['domain'],
  'libs/store': ['domain'],
  'libs/queue': ['domain', 'contracts'],
  'libs/kube': ['domain', 'contracts'],
  'libs/client': ['domain', 'contracts'],
  'apps/agent': ['domain', 'contracts', 'kube', 'client'],
  'apps/hub': ['domain', 'contracts', 'store', 'queue', 'kube', 'client'],
  'apps/dashboard': ['domain', 'contracts', 'client'],
  'apps/cli': ['domain', 'contracts', 'store', 'queue', 'kube', 'client', 'hub', 'agent'],
};

/** Packages that one folder alone may import. */
const OWNERS = {
  'libs/store': '@prisma/.*|pg|@electric-sql/.*',
  'libs/queue': 'bullmq|ioredis',
  'libs/kube': '@kubernetes/.*',
  'apps/hub': '@nestjs/.*|fastify',
};

function importRules(folder, allowed) {
  const own = folder.split('/')[1];
  const siblings = Object.keys(LAYERS).map((other) => other.split('/')[1]);
  const patterns = [
    {
      regex: `^#(?!(${[own, ...allowed].join('|')})/)`,
      message: `${folder} may import: ${allowed.join(', ') || 'no other folder'}.`,
    },
    {
      regex: `^(\\.\\./)+(apps|libs|test|${siblings.join('|')})/`,
      message: 'Reach another folder through its #alias.',
    },
    ...Object.entries(OWNERS)
      .filter(([owner]) => owner !== folder)
      .map(([owner, packages]) => ({ regex: `^(${packages})$`, message: `Only ${owner} imports this.` })),
  ];
  if (own === 'domain') {
    patterns.push(
      {
        regex: '^(?!\\.|re2js$|js-yaml$|semver$|@marcbachmann/cel-js$)',
        message: 'libs/domain is pure: no I/O, no framework.',
      },
      {
        regex: '^js-yaml$',
        allowTypeImports: true,
        message: 'Types only: each app passes in its own build.',
      },
    );
  }
  if (own === 'dashboard') {
    patterns.push({
      regex: '^#contracts/',
      allowTypeImports: true,
      message: 'Types only: a schema would bring zod into the page.',
    });
  }
  return {
    files: [`${folder}/**/*.{ts,tsx}`],
    ignores: ['**/*.test.ts'],
    rules: { 'no-restricted-imports': ['error', { patterns }] },
  };
}

export default defineConfig(
  globalIgnores(['dist', '.tools', 'libs/store/generated']),
  js.configs.recommended,
  { files: ['**/*.js'], languageOptions: { globals: globals.node } },
  {
    files: ['**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
      // It takes a constant that only a decorator uses for unused.
      'no-useless-assignment': 'off',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
    },
  },
  {
    files: ['test/**/*.ts', '**/*.test.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': 'off',
      // vitest types its asymmetric matchers as `any`.
      '@typescript-eslint/no-unsafe-assignment': 'off',
    },
  },
  Object.entries(LAYERS).map(([folder, allowed]) => importRules(folder, allowed)),
  {
    files: ['apps/hub/**/*.{controller,service}.ts'],
    // The first is for admins alone. The second shows each watcher its own view.
    ignores: ['apps/hub/auth/tokens.service.ts', 'apps/hub/watch/watch.service.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: 'ImportDeclaration[source.value=/fleet-cache/]',
          message: "Read the fleet through request.fleet, which holds only what is in the caller's scope.",
        },
      ],
    },
  },
);
