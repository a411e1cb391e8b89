<script lang="ts">
  import { typedPath } from '../../ui/files';
  import Select from '../../ui/Select.svelte';
  import Line from '../Line.svelte';
  import type { Field, Value } from './settings';

  interface Props {
    field: Field;
    value: Value;
    /** After a conflict, what the file holds. */
    theirs?: Value;
    onedit: (value: Value) => void;
  }

  const { field, value, theirs, onedit }: Props = $props();
</script>

<Line name={field.name} remark={field.remark}>
  {#if theirs !== undefined}<span class="tag doubt">Saved: {theirs ?? 'the default'}</span>{/if}
  {#if field.kind === 'switch'}
    <input type="checkbox" aria-label={field.name} bind:checked={() => value === true, onedit} />
  {:else if field.kind === 'choice'}
    <Select label={field.name} options={field.options} value={String(value)} onchoose={onedit} />
  {:else if field.kind === 'number'}
    <input
      class="field"
      type="number"
      aria-label={field.name}
      min={field.min}
      max={field.max}
      placeholder="Default"
      bind:value={() => value, onedit}
    />
  {:else}
    <input
      class="field folder"
      aria-label={field.name}
      placeholder={field.placeholder}
      spellcheck="false"
      bind:value={() => value ?? '', (text) => onedit(text || null)}
      onchange={({ currentTarget }) => onedit(typedPath(currentTarget.value) || null)}
    />
  {/if}
</Line>

<style>
  [type='checkbox'] {
    width: 16px;
    height: var(--control);
    accent-color: var(--action);
  }

  [type='number'] {
    width: 96px;
  }

  .folder {
    flex: 1;
    width: 300px;
  }
</style>
