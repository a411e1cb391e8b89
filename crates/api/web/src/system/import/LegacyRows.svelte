<!-- @component What an old library would bring, and what would become of each of its rows. -->
<script lang="ts">
  import { formatCount, formatNumber } from '../../ui/format';
  import ImportReport from './ImportReport.svelte';
  import type { LegacyReport } from './legacy.svelte';
  import Remarks from './Remarks.svelte';

  const { report }: { report: LegacyReport } = $props();

  const rows = $derived(
    report.tables.flatMap(({ table, outcomes }) =>
      outcomes.map(({ fate, reason, rows }) => ({
        place: table,
        text: `${formatNumber(rows)} ${fate.replace('-', ' ')}${reason && ` (${reason})`}`,
      })),
    ),
  );
</script>

<ImportReport report={report.merge} hasMore={report.links + report.runs > 0}>
  {#if report.runs > 0}<p>Its history has {formatCount(report.runs, 'run')}.</p>{/if}
  {#if report.links > 0}
    <p>
      Gone, or without metadata: {formatCount(report.links, 'file')}. Each keeps its workflow, and
      its old prompt as unverified.
    </p>
  {/if}
  <Remarks title="Waiting, altered or left out" list={report.remarks} />
  <Remarks title="What becomes of every row" list={rows} />
</ImportReport>
