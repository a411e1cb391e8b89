import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

export default defineConfig(
  { ignores: ['dist', 'src/api/schema.d.ts'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  {
    files: ['**/*.svelte', '**/*.svelte.ts'],
    languageOptions: { parserOptions: { parser: ts.parser } },
    // svelte-check finds undefined names, and knows the browser's globals.
    rules: { 'no-undef': 'off' },
  },
  // The node pack's extension, in which tsc does the same.
  { files: ['web/**/*.js'], rules: { 'no-undef': 'off' } },
);
