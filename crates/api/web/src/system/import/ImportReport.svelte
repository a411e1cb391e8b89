<!-- @component What an import would do with each record of its file. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount, formatNumber } from '../../ui/format';
  import Remarks from './Remarks.svelte';
  import { changes, KINDS, OUTCOMES, total, type Report } from './report';

  interface Props {
    report: Report;
    /** The import brings something that the report does not count, which `children` tell of. */
    hasMore?: boolean;
    children?: Snippet;
  }

  const { report, hasMore = false, children }: Props = $props();

  const outcomes = $derived(OUTCOMES.filter((outcome) => total(report, outcome) > 0));
</script>

<div class="report">
  {#if report.tallies.length > 0}
    <div class="counts">
      <table>
        <thead>
          <tr>
            <td></td>
            {#each outcomes as outcome (outcome)}<th scope="col">{outcome}</th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each report.tallies as tally (tally.kind)}
            <tr>
              <th scope="row">{KINDS[tally.kind]}</th>
              {#each outcomes as outcome (outcome)}
                <td class={{ muted: tally[outcome] === 0 }}>{formatNumber(tally[outcome])}</td>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    </div>
  {/if}

  {#if changes(report) === 0 && !hasMore}<p>Nothing in this file is new to the library.</p>{/if}
  {#if report.waiting > 0}
    <p>
      The library has not seen {formatCount(report.waiting, 'marked file')}. Marks wait, and show
      when their files are scanned.
    </p>
  {/if}
  {#each report.notices as notice, index (index)}<p class="notice">{notice}</p>{/each}
  {@render children?.()}

  {#if report.samples.length > 0}
    <h3 class="eyebrow">First new prompts</h3>
    <ul class="samples" aria-label="First new prompts">
      {#each report.samples as { title, text, negative }, index (index)}
        <li>
          {#if title}<b class="truncate">{title}</b>{/if}
          <p class="positive truncate">{text}</p>
          {#if negative}<p class="negative truncate muted">{negative}</p>{/if}
        </li>
      {/each}
    </ul>
  {/if}

  <Remarks
    title="The library keeps its own value"
    count={report.clash_count}
    list={report.clashes}
  />
  <Remarks title="Skipped" count={total(report, 'skipped')} list={report.skipped} />
</div>

<style>
  .report,
  .samples,
  .samples li {
    display: grid;
    grid-template-columns: 100%;
    gap: 10px;
  }

  .samples li {
    gap: 2px;
  }

  .counts {
    overflow-x: auto;
  }

  table {
    width: 100%;
    border-collapse: collapse;
    font-variant-numeric: tabular-nums;
    white-space: nowrap;
  }

  th,
  td {
    padding: 4px 0 4px 8px;
    border-bottom: 1px solid var(--line);
    font-weight: 400;
    text-align: right;
  }

  [scope='row'] {
    padding-left: 0;
    text-align: left;
  }

  [scope='col'] {
    color: var(--muted);
    font-size: 11px;
    text-transform: capitalize;
  }

  .notice {
    color: var(--caution);
  }

  h3 {
    margin: 4px 0 -4px;
  }

  b {
    font-weight: 600;
  }

  .positive,
  .negative {
    padding-left: 8px;
    border-left: 2px solid var(--positive);
  }

  .negative {
    border-color: var(--negative);
  }
</style>
