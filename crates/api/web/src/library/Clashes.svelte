<!-- @component The fields that were changed elsewhere during an edit, as they now are. -->
<script lang="ts">
  import { formatCount } from '../ui/format';
  import { FIELDS, type Draft, type Field } from './draft';

  interface Props {
    noun: string;
    fields: Field[];
    mine: Draft;
    theirs: Draft;
    onsettle: (field: Field, value: Draft[Field]) => void;
  }

  const { noun, fields, mine, theirs, onsettle }: Props = $props();
</script>

<div class="clashes" role="alert" tabindex="-1" {@attach (element) => element.focus()}>
  <p>This {noun} was changed elsewhere. Your version is still in the form below.</p>
  {#each fields as field (field)}
    {const value = $derived(theirs[field])}
    <div role="group" aria-label="{FIELDS[field]} as saved elsewhere">
      <span class="eyebrow">{FIELDS[field]}</span>
      <blockquote dir="auto" class={{ muted: !value }}>
        {typeof value === 'number' ? formatCount(value, 'star') : value || 'None'}
      </blockquote>
      <button type="button" class="button" onclick={() => onsettle(field, value)}>Use this</button>
      {#if field === 'notes' && value && mine.notes}
        <button
          type="button"
          class="button"
          onclick={() => onsettle(field, `${value}\n\n${mine.notes}`)}
        >
          Keep both
        </button>
      {/if}
    </div>
  {/each}
</div>

<style>
  .clashes {
    display: grid;
    grid-template-columns: 100%;
    gap: 8px;
    padding: 9px 10px;
    border-radius: var(--radius);
    outline: 0;
    background: color-mix(in srgb, var(--caution) 12%, transparent);
  }

  p {
    color: var(--caution);
    font-size: 12px;
  }

  [role='group'] {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 6px;
  }

  span {
    width: 100%;
  }

  blockquote {
    width: 100%;
    max-height: 120px;
    padding: 5px 9px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--canvas);
    white-space: pre-wrap;
  }
</style>
