<!-- @component The running job in one line, leading to Activity. -->
<script lang="ts">
  import { jobs } from './jobs.svelte';
  import Progress from './Progress.svelte';

  const running = $derived(jobs.active.filter(({ state }) => state === 'running'));
  const job = $derived(running.find(({ kind }) => kind === 'scan') ?? running[0]);
</script>

{#if job}
  <a href="#/activity" title={job.status_line}>
    <span class="truncate">{job.title}</span>
    <Progress {job} />
  </a>
{/if}

<style>
  a {
    --track: 90px;
    display: flex;
    flex: none;
    align-items: center;
    gap: 10px;
    max-width: 60%;
    margin-left: auto;
    padding: 6px 0 6px 8px;
    color: var(--muted);
    font-size: 12px;
  }

  a:hover {
    color: var(--text);
  }

  @media (width < 600px) {
    a {
      position: absolute;
      inset: -1px 0 auto;
      display: block;
      max-width: none;
      padding: 0;
    }

    .truncate,
    a :global(.count) {
      display: none;
    }
  }
</style>
