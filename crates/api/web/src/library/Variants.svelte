<!-- @component The negatives that a prompt has been paired with, to choose from and compare. -->
<script lang="ts">
  import Columns from '@lucide/svelte/icons/columns-2';
  import Layers from '@lucide/svelte/icons/layers';
  import Plus from '@lucide/svelte/icons/plus';
  import { formatCount, formatNumber } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import type { PromptView } from './address';
  import type { PromptDetail } from './prompts';

  interface Props {
    detail: PromptDetail;
    chosen: PromptView['variant'];
    compared: number | undefined;
    onchoose: (variant: PromptView['variant'], compare?: number) => void;
    onadd: () => void;
  }

  const { detail, chosen, compared, onchoose, onadd }: Props = $props();

  const STEP = 30;
  const EXCERPT = 300;

  let withArchived = $state(false);
  let most = $state(STEP);

  const inUse = (id: number) => id === chosen || id === compared;
  const listed = $derived(
    detail.variants.filter(({ id, archived }) => withArchived || !archived || inUse(id)),
  );
  const shown = $derived(listed.filter(({ id }, index) => index < most || inUse(id)));
  const { images, variants, archived_variants } = $derived(detail.prompt);
</script>

{#snippet count(images: number)}
  <span class="count">{images ? formatCount(images, 'image') : 'No images yet'}</span>
{/snippet}

<section aria-label="Variants">
  <header>
    <h3 class="eyebrow">Variants</h3>
    <span class="count">{formatNumber(variants)}</span>
    <button class="link" onclick={onadd}><Plus /> Add a negative</button>
  </header>
  <ul>
    {#if detail.variants.length + Math.sign(detail.unpaired_images) > 1}
      <li>
        <button class="choice" aria-pressed={!chosen} onclick={() => onchoose(undefined)}>
          <Layers />
          <strong class="truncate">All variants</strong>
          {@render count(images)}
        </button>
      </li>
    {/if}
    {#each shown as { id, title, negative, images, archived } (id)}
      <li>
        <button class="choice" aria-pressed={id === chosen} onclick={() => onchoose(id)}>
          <span class={['dot', { hollow: images === 0 }]}></span>
          <span class="truncate" dir="auto">
            {#if title}<strong>{title}</strong>{/if}
            {#if negative}{negative.slice(0, EXCERPT)}{:else}<em class="muted">
                Empty negative
              </em>{/if}
          </span>
          {#if archived}<span class="tag doubt">Archived</span>{/if}
          {@render count(images)}
        </button>
        {#if typeof chosen === 'number' && id !== chosen}
          <IconButton
            icon={Columns}
            label="Compare"
            aria-pressed={id === compared}
            onclick={() => onchoose(chosen, id === compared ? undefined : id)}
          />
        {/if}
      </li>
    {/each}
    {#if detail.unpaired_images > 0}
      <li>
        <button class="choice" aria-pressed={chosen === 'none'} onclick={() => onchoose('none')}>
          <span class="dot unknown"></span>
          <span class="truncate doubt">Unknown negative</span>
          {@render count(detail.unpaired_images)}
        </button>
      </li>
    {/if}
  </ul>
  {#if listed.length > shown.length}
    <button class="link" onclick={() => (most *= 4)}>
      Show more of the {formatNumber(listed.length)}
    </button>
  {/if}
  {#if archived_variants > 0}
    <button class="link" onclick={() => (withArchived = !withArchived)}>
      {withArchived ? 'Hide' : 'Show'}
      {formatCount(archived_variants, 'archived variant')}
    </button>
  {/if}
</section>

<style>
  header,
  li,
  .choice,
  .link {
    display: flex;
    align-items: center;
  }

  header {
    gap: 6px;

    .link {
      margin-left: auto;
    }
  }

  .link {
    gap: 3px;
    height: var(--control);
    font-size: 12px;

    :global(svg) {
      width: 13px;
    }
  }

  ul {
    margin: 0 -6px;
    container-type: inline-size;
  }

  li {
    gap: 2px;
    margin-bottom: 2px;
  }

  .choice {
    flex: 1;
    gap: 8px;
    min-width: 0;
    height: calc(var(--control) + 2px);
    padding: 0 8px 0 6px;
    border-radius: var(--radius);
    text-align: left;

    > :global(svg) {
      width: 14px;
      color: var(--accent);
    }
  }

  .choice:hover {
    background: var(--hover);
  }

  .choice[aria-pressed='true'] {
    background: var(--selected);
  }

  .truncate {
    flex: 1;
  }

  strong {
    margin-right: 4px;
    font-weight: 600;
  }

  .dot {
    flex: none;
    width: 10px;
    height: 10px;
    margin: 2px;
    border: 1.5px solid var(--negative);
    border-radius: 50%;
    background: var(--negative);
  }

  .hollow {
    background: none;
  }

  .unknown {
    border: 1.5px dashed var(--caution);
    background: none;
  }

  .doubt {
    color: var(--caution);
  }

  @container (width < 260px) {
    li .count {
      display: none;
    }
  }
</style>
