<!-- @component A choice among a few named values. -->
<script lang="ts" generics="Value extends string">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';

  interface Props {
    label: string;
    options: Record<Value, string>;
    value: Value;
    onchoose: (value: Value) => void;
  }

  const { label, options, value, onchoose }: Props = $props();
</script>

<div>
  <select
    class="field"
    aria-label={label}
    {value}
    onchange={(event) => onchoose(event.currentTarget.value as Value)}
  >
    {#each Object.entries<string>(options) as [option, name] (option)}
      <option value={option}>{name}</option>
    {/each}
  </select>
  <ChevronDown />
</div>

<style>
  div {
    position: relative;
    display: flex;
    align-items: center;
    min-width: 0;

    :global(svg) {
      position: absolute;
      right: 7px;
      color: var(--muted);
      pointer-events: none;
    }
  }

  select {
    flex: 1;
    padding-right: 28px;
    appearance: none;
    text-overflow: ellipsis;
  }
</style>
