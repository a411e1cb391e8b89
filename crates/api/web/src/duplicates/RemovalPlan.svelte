<!-- @component The plan for moving duplicates to the trash. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { api, ApiError, body, type DuplicatePlan } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import { followTrashing } from '../trash/moves';
  import PlanSize from '../trash/PlanSize.svelte';
  import Confirm from '../ui/Confirm.svelte';
  import { formatCount, formatNumber } from '../ui/format';
  import { placeName } from './places';

  interface Props {
    makePlan: (signal: AbortSignal) => Promise<DuplicatePlan>;
    /** Follows the end of the removal, and that of its undoing. */
    onchange: () => void;
    onclose: () => void;
  }

  const { makePlan, onchange, onclose }: Props = $props();

  const plan = new Resource<DuplicatePlan>();
  onMount(() => void plan.load(makePlan));

  async function remove() {
    const request = { body: { token: plan.value?.token ?? '' } };
    try {
      followTrashing(await body(api.POST('/api/v1/duplicates/remove', request)), onchange);
    } catch (error) {
      if (!(error instanceof ApiError) || error.code !== 'plan-expired') throw error;
      await plan.load(makePlan);
      throw new Error('The plan had expired, so nothing was moved. This is the plan now.', {
        cause: error,
      });
    }
  }
</script>

{#snippet rows(label: string, listed: DuplicatePlan['removals'], total: number)}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <ul aria-label={label} tabindex="0">
    {#each listed as { file, keeper, reason } (file.id)}
      <li>
        {placeName(file.source_id, file.path)}
        <small class="muted">
          {reason ?? `copy of ${placeName(keeper.source_id, keeper.path)}`}
        </small>
      </li>
    {/each}
    {#if total > listed.length}
      <li class="muted">and {formatNumber(total - listed.length)} more</li>
    {/if}
  </ul>
{/snippet}

<Confirm
  title="Remove duplicates?"
  action="Move to the trash"
  ready={Boolean(plan.value?.count)}
  onconfirm={remove}
  {onclose}
>
  <PlanSize {plan} />
  {#if plan.value?.count}{@render rows('To remove', plan.value.removals, plan.value.count)}{/if}
  {#if plan.value?.protected_count}
    <p class="protected">{formatCount(plan.value.protected_count, 'file')} will stay, to be safe</p>
    {@render rows('Protected', plan.value.protected, plan.value.protected_count)}
  {/if}
  <p class="muted">
    Each is checked against the file that stays just before it moves, and marks stay with that file.
    The space is freed when you empty the trash.
  </p>
</Confirm>

<style>
  ul {
    display: grid;
    flex: none;
    gap: 6px;
    max-height: 28dvh;
    padding: 8px 10px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    overflow-wrap: anywhere;
  }

  small {
    display: block;
  }

  .protected {
    color: var(--caution);
  }
</style>
