<!-- @component One role's text before and after, between what its node adds. -->
<script lang="ts">
  import Difference from '../ui/Difference.svelte';
  import type { Preview } from './choices';

  const { change }: { change: Preview['changes'][number] } = $props();

  const { role, before, after } = $derived(change);
  /** An encoder with several fields often has the same text in all. */
  const olds = $derived([...new Set(before.fields.map(({ value }) => value ?? ''))]);
  const namesOf = (text: string) =>
    before.fields.flatMap(({ name, value }) => (value === text ? name : [])).join(', ');
</script>

{#snippet added(text: string | null, name: string)}
  {#if text === null}
    <span class="tag doubt">Wired {name}: unknown</span>
  {:else if text.trim()}
    <span class="added" title="The node’s {name}">{text.trim()}</span>
  {/if}
{/snippet}

{#snippet row(label: string, texts: [string, string], shown: 0 | 1)}
  <div class={{ after: shown }} role="group" aria-label={label}>
    <span class="muted">{label}</span>
    <p dir="auto">
      {@render added(before.prepend, 'prepend')}
      {#if texts[shown]}
        <span class="words"><Difference {texts} {shown} /></span>
      {:else}
        <i class="muted">Empty</i>
      {/if}
      {@render added(before.append, 'append')}
    </p>
  </div>
{/snippet}

<section style:--tone="var(--{role})" aria-label="Change of the {role}">
  <header>
    <h3 class="eyebrow">{role}</h3>
    <span class="muted truncate">{before.title} #{before.node}</span>
    {#if olds.every((old) => old === after)}<span class="tag">No change</span>{/if}
  </header>
  {#each olds as old (old)}
    {@render row(olds.length > 1 ? `Before (${namesOf(old)})` : 'Before', [old, after], 0)}
  {/each}
  {@render row('After', [olds[0] ?? '', after], 1)}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: 100%;
    gap: 4px;
  }

  header {
    display: flex;
    align-items: baseline;
    gap: 8px;
    font-size: 12px;
  }

  h3 {
    flex: none;
    color: var(--tone);
  }

  div {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 8px;
    max-height: 24dvh;
    padding: 6px 10px;
    overflow: hidden auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);

    > span {
      min-width: 40px;
      font-size: 11.5px;
    }
  }

  .after {
    border-color: color-mix(in srgb, var(--tone) 26%, transparent);
    background: color-mix(in srgb, var(--tone) 7%, transparent);
  }

  p {
    flex: 1 1 180px;
  }

  .words {
    white-space: pre-wrap;
  }

  .added {
    color: var(--muted);
    text-decoration: underline dotted;
  }
</style>
