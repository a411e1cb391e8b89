<!-- @component The progress of this tab's bulk jobs, and the way to the files that they failed on. -->
<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import JobDetail from '../activity/JobDetail.svelte';
  import { jobs } from '../activity/jobs.svelte';
  import Progress from '../activity/Progress.svelte';
  import { formatCount } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import Sheet from '../ui/Sheet.svelte';
  import { failures, work } from './work.svelte';

  let open = $state(false);

  function dismiss() {
    open = false;
    work.troubled = undefined;
  }
</script>

{#each work.running as job (job.id)}
  <div class="floating">
    <span class="truncate">{job.title}</span>
    <Progress {job} />
    {#if job.cancellable}
      <button class="button" onclick={() => jobs.cancel(job.id)}>Cancel</button>
    {/if}
  </div>
{/each}

{#if work.troubled}
  {const job = $derived(work.troubled)}
  <div class="floating">
    <span class="trouble">
      {failures(job) > 0
        ? `${formatCount(failures(job), 'file')} failed.`
        : `${formatCount(job.counters.renamed ?? 0, 'file')} took another name.`}
    </span>
    <button class="link" onclick={() => (open = true)}>Show which</button>
    <IconButton icon={X} label="Dismiss" onclick={dismiss} />
  </div>
  {#if open}
    <section>
      <Sheet title={job.title} onclose={dismiss}><JobDetail {job} /></Sheet>
    </section>
  {/if}
{/if}

<style>
  div {
    --track: 70px;
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0 10px;
    max-width: 100%;
    min-height: 40px;
    padding: 4px 5px 4px 14px;
    pointer-events: auto;
  }

  section {
    display: contents;
    pointer-events: auto;
  }

  .trouble {
    color: var(--caution);
  }
</style>
