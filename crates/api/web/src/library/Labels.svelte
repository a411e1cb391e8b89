<!-- @component A record's category and tags, each a link to the prompts that share it. -->
<script lang="ts">
  import Shapes from '@lucide/svelte/icons/shapes';
  import { libraryHash } from './address';
  import type { Parent } from './prompts';

  interface Props {
    record: Pick<Parent, 'category' | 'tags' | 'archived'>;
    /** How many tags there is room for. */
    most?: number;
    tabindex?: number;
  }

  const { record, most = Infinity, tabindex }: Props = $props();
  const { category, tags, archived } = $derived(record);
</script>

{#if archived}<span class="tag doubt">Archived</span>{/if}
{#if category}
  <a class="tag category truncate" dir="auto" {tabindex} href={libraryHash({ category })}>
    <Shapes aria-label="Category" />{category}
  </a>
{/if}
{#each tags.slice(0, most) as tag (tag)}
  <a class="tag truncate" dir="auto" {tabindex} href={libraryHash({ tag: [tag] })}>{tag}</a>
{/each}
{#if tags.length > most}<span class="count">+{tags.length - most}</span>{/if}

<style>
  a {
    position: relative;
    max-width: min(220px, 100%);
  }

  a:hover {
    color: var(--text);
  }

  .category {
    background: color-mix(in srgb, var(--accent) 14%, transparent);
    color: var(--accent);

    :global(svg) {
      width: 11px;
      height: 11px;
      margin-right: 4px;
      vertical-align: -1px;
    }
  }
</style>
