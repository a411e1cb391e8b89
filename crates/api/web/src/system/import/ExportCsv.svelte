<!-- @component Downloads every match of a search as CSV. -->
<script lang="ts">
  import FileSpreadsheet from '@lucide/svelte/icons/file-spreadsheet';
  import type { View } from '../../images/view';
  import IconButton from '../../ui/IconButton.svelte';
  import { exportCsv } from './csv';

  const { view, labelled }: { view: View; labelled: boolean } = $props();

  function onclick() {
    const { q, sort, source, folder } = view;
    exportCsv({ matching: { q, sort, source, folder } });
  }
</script>

{#if labelled}
  <button class="button" {onclick}><FileSpreadsheet /> Export CSV</button>
{:else}
  <IconButton icon={FileSpreadsheet} label="Export CSV" {onclick} />
{/if}
