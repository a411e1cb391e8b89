<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleSlash from '@lucide/svelte/icons/circle-slash';
  import CircleX from '@lucide/svelte/icons/circle-x';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { formatNumber } from '../../ui/format';
  import type { Check } from './stats';

  const { check }: { check: Check } = $props();

  const found = $derived(
    `${formatNumber(check.count ?? 0)}${check.capped ? ' or more' : ''} found`,
  );
  const look = $derived(
    {
      passed: { icon: CircleCheck, label: 'Passed', tone: 'positive' },
      issues: { icon: TriangleAlert, label: found, tone: check.is_damage ? 'negative' : 'caution' },
      unavailable: { icon: CircleSlash, label: 'Not checked', tone: 'muted' },
      failed: { icon: CircleX, label: 'Could not run', tone: 'negative' },
    }[check.state],
  );
</script>

<li>
  <look.icon style="color: var(--{look.tone})" />
  <div>
    <header>{check.title} <span class="count">{look.label}</span></header>
    {#each check.findings as { what, count } (what)}
      <p class="muted">{what}: {formatNumber(count)}</p>
    {/each}
    {#if check.advice}<p>{check.advice}</p>{/if}
    {#if check.examples.length > 0}
      <details>
        <summary class="link">Examples</summary>
        {#each check.examples as example, index (index)}<p><code>{example}</code></p>{/each}
      </details>
    {/if}
  </div>
</li>

<style>
  li {
    display: flex;
    gap: 8px;
    padding: 6px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;

    > :global(svg) {
      margin-top: 2px;
    }
  }

  div {
    flex: 1;
    min-width: 0;
  }

  header {
    display: flex;
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 0 8px;
  }

  p,
  summary {
    font-size: 12px;
  }
</style>
