<!-- @component What deleting would do. What is still in use can only be archived. -->
<script lang="ts">
  import { live } from '../api/live.svelte';
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import Confirm from '../ui/Confirm.svelte';
  import Failure from '../ui/Failure.svelte';
  import { formatCount, formatNumber } from '../ui/format';
  import Loading from '../ui/Loading.svelte';
  import { archive, planDeletion, remove, whatGoes } from './prompts';
  import type { PromptDeletion, PromptSelection } from './prompts';

  interface Props {
    selection: PromptSelection;
    ondone: (deleted: boolean) => void;
    onclose: () => void;
  }

  const { selection, ondone, onclose }: Props = $props();

  const REASONS = {
    images: 'has images, if only missing or trashed ones',
    variants: 'has variants',
    negative: 'is the negative of another prompt',
    history: 'is part of the history',
  };

  const plan = new Resource<PromptDeletion>();
  const load = () => plan.load((signal) => planDeletion(selection, signal));
  const inUse = $derived(plan.value?.protected ?? 0);
  const noun = $derived('variants' in selection ? 'variant' : 'prompt');

  watch(() => live.connections, load);

  async function confirm() {
    const deleting = inUse === 0;
    try {
      await (deleting ? remove(selection) : archive(selection, true));
    } catch (error) {
      // Something may have come into use since the plan was made.
      load();
      throw error;
    }
    ondone(deleting);
  }
</script>

<Confirm
  title={inUse
    ? `${formatCount(inUse, noun)} cannot be deleted`
    : `Delete ${plan.value ? whatGoes(plan.value) : noun}?`}
  action={inUse ? 'Archive instead' : 'Delete'}
  ready={plan.value !== undefined}
  onconfirm={confirm}
  {onclose}
>
  {#if plan.error}
    <Failure what="The plan" error={plan.error} retry={load} />
  {:else if !plan.value}
    <Loading />
  {:else if inUse}
    <ul aria-label="In use">
      {#each plan.value.reasons as { id, label, reason } (id)}
        <li>
          <span class="truncate" dir="auto">{label || 'Empty negative'}</span>
          <span class="count">{REASONS[reason]}</span>
        </li>
      {/each}
      {#if inUse > plan.value.reasons.length}
        <li class="muted">and {formatNumber(inUse - plan.value.reasons.length)} more</li>
      {/if}
    </ul>
    <p class="muted">
      So nothing is deleted. Archiving hides all that you chose from the Library, and keeps its
      images.
    </p>
  {:else}
    <p class="muted">
      No image is affected. Titles, tags, ratings and notes go too, and Undo brings it all back.
    </p>
  {/if}
</Confirm>

<style>
  ul {
    max-height: 30dvh;
    padding: 4px 10px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--hover);
  }

  li {
    display: flex;
    align-items: baseline;
    justify-content: space-between;
    gap: 12px;
    padding: 3px 0;
  }
</style>
