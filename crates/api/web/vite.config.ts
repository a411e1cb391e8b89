import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Relative addresses let the server be mounted under any path prefix.
  base: './',
  plugins: [svelte()],
  server: { proxy: { '/api': { target: process.env.PROMPTARIUM_URL, changeOrigin: false } } },
  test: { include: ['src/**/*.test.ts'] },
});
