<!-- @component A time without contact, in which runs may have been missed. -->
<script lang="ts">
  import Unplug from '@lucide/svelte/icons/unplug';
  import { formatTime } from '../ui/format';
  import type { Gap } from './runs';

  const { gap, tabindex }: { gap: Gap; tabindex: number } = $props();

  const began = $derived(formatTime(gap.began_at));
</script>

<!-- The keyboard walks every row of the list. -->
<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div role="note" data-stop {tabindex}>
  <Unplug />
  <p>
    <strong class="truncate">No contact with {gap.host_name}</strong>
    <span class="muted">
      {gap.ended_at === null ? `Since ${began}` : `${began} to ${formatTime(gap.ended_at)}`}. Runs
      may be missing.
    </span>
  </p>
</div>

<style>
  div {
    display: flex;
    align-items: center;
    justify-content: center;
    gap: 10px;
    height: 100%;
    padding: 0 12px;
    overflow: hidden;
    background: repeating-linear-gradient(-45deg, transparent 0 8px, var(--panel) 8px 16px);

    > :global(svg) {
      color: var(--caution);
    }
  }

  p {
    display: grid;
    min-width: 0;
    font-size: 12px;
  }

  strong {
    font-weight: 600;
  }
</style>
