import { readdirSync } from 'node:fs';
import js from '@eslint/js';
import ts from 'typescript-eslint';
import { layers } from './scripts/dev/layers.js';

const providers = readdirSync(new URL('scripts/lib/agents', import.meta.url), { recursive: true })
  .flatMap((path) => path.match(/^(\w+)\/agent\.ts$/)?.[1] ?? [])
  .join('|');

/** What only one folder may import. */
const PRIVATE = {
  tmux: { regex: 'tmux/run\\.ts$', importNames: ['tmux'] },
  git: { regex: 'git/run\\.ts$', importNames: ['git', 'tryGit', 'tryInGitFolder'] },
  entries: { regex: 'system/bundles\\.ts$', message: 'Only an entry loads a bundle by its name.' },
};

export default ts.config(
  { ignores: ['dist', 'test/clients', '.claude-plugin/types'] },
  js.configs.recommended,
  ts.configs.recommended,
  {
    rules: {
      'no-undef': 'off',
      'no-control-regex': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['scripts/**/*.ts', 'mod/*.{ts,tsx}', 'install.ts', 'uninstall.ts'],
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
  {
    files: ['scripts/**/*.ts'],
    plugins: { forkmux: { rules: { layers } } },
    rules: {
      'forkmux/layers': 'error',
      'no-restricted-imports': ['error', { patterns: [PRIVATE.tmux, PRIVATE.git] }],
    },
  },
  {
    files: ['scripts/lib/**/*.ts'],
    rules: {
      'no-console': 'error',
      'no-restricted-imports': ['error', { patterns: Object.values(PRIVATE) }],
    },
  },
  {
    files: ['scripts/*.ts', 'scripts/lib/**/*.ts'],
    ignores: ['scripts/lib/agents/*/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `:matches(BinaryExpression, SwitchCase, CallExpression, Property) > Literal[value=/^(${providers})$/]`,
          message: 'Ask the Agent interface, not which agent it is.',
        },
      ],
    },
  },
);
