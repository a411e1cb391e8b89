<!-- @component The plan for deleting trashed files for good. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import { api, ApiError, body, type InTrash, type TrashPlan } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import { work } from '../selection/work.svelte';
  import Confirm from '../ui/Confirm.svelte';
  import { formatCount } from '../ui/format';
  import { toast } from '../ui/toast.svelte';
  import PlanSize from './PlanSize.svelte';
  import { planEmptying } from './trash';

  interface Props {
    which: InTrash;
    onstart: () => void;
    onclose: () => void;
  }

  const { which, onstart, onclose }: Props = $props();

  const plan = new Resource<TrashPlan>();
  onMount(() => void plan.load((signal) => planEmptying(which, signal)));

  async function empty() {
    const request = { body: { which, token: plan.value?.token ?? '' } };
    try {
      const job = await body(api.POST('/api/v1/trash/empty', request));
      work.follow(job).then(({ status_line }) => toast.show(status_line));
      onstart();
    } catch (error) {
      if (error instanceof ApiError && error.current) plan.value = error.current as TrashPlan;
      throw error;
    }
  }
</script>

<Confirm
  title={which === 'all' ? 'Empty the trash?' : 'Delete the selected files?'}
  action="Delete for good"
  ready={Boolean(plan.value?.count)}
  onconfirm={empty}
  {onclose}
>
  <PlanSize {plan} />
  {#if plan.value?.last_copies}
    <p role="note" style:color="var(--caution)">
      No other copy is left of {formatCount(plan.value.last_copies, 'file')} that went as duplicates.
      Put back any that you still want.
    </p>
  {/if}
  <p class="muted">
    They are deleted from the disk, which cannot be undone. Their prompts and marks stay in the
    library.
  </p>
</Confirm>
