<!-- @component Named rows of numbers, which scroll sideways where they do not fit. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { columns, children }: { columns: string[]; children: Snippet } = $props();
</script>

<div>
  <table>
    <thead>
      <tr>
        {#each columns as column (column)}<th class="muted">{column}</th>{/each}
      </tr>
    </thead>
    <tbody>{@render children()}</tbody>
  </table>
</div>

<style>
  div {
    overflow-x: auto;
  }

  table {
    width: 100%;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;

    :global(:is(th, td)) {
      padding: 5px 0 5px 12px;
      font-weight: 400;
      text-align: right;
    }

    :global(th:first-child) {
      padding-left: 0;
      text-align: left;
    }

    :global(tbody tr) {
      border-top: 1px solid var(--line);
    }
  }

  thead {
    font-size: 12px;
  }
</style>
