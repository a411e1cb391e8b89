<!-- @component A row of a panel: a name and a remark, then a value or the controls for it. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    name: string;
    remark?: string | Snippet;
    children?: Snippet;
  }

  const { name, remark, children }: Props = $props();
</script>

<div class="line" role="group" aria-label={name}>
  <div class="words">
    {name}
    {#if remark}
      <div class="remark muted">
        {#if typeof remark === 'string'}{remark}{:else}{@render remark()}{/if}
      </div>
    {/if}
  </div>
  <div class="value">{@render children?.()}</div>
</div>

<style>
  .line,
  .value {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 4px 8px;
    min-width: 0;
  }

  .line {
    padding: 7px 0;
    border-top: 1px solid var(--line);
    overflow-wrap: anywhere;
  }

  .words {
    flex: 1 1 140px;
    min-width: 0;
  }

  .remark {
    font-size: 12px;
  }

  .value {
    font-variant-numeric: tabular-nums;
  }
</style>
