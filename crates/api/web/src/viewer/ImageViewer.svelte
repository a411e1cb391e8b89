<!-- @component Opens the viewer on an image: within its list, or alone if the list lacks it. -->
<script lang="ts">
  import type { ImageDetail, ImageCard } from '../api/client';
  import { live } from '../api/live.svelte';
  import { paced } from '../api/pace';
  import { Resource } from '../api/resource.svelte';
  import { watch } from '../api/watch.svelte';
  import type { FeedState } from '../gallery/feed';
  import ImageInspector from '../inspector/ImageInspector.svelte';
  import { known } from '../marks/known.svelte';
  import Failure from '../ui/Failure.svelte';
  import Loading from '../ui/Loading.svelte';
  import Modal from '../ui/Modal.svelte';
  import Viewer from './Viewer.svelte';

  interface Props {
    id: number;
    list?: Pick<FeedState<ImageCard>, 'items' | 'total'>;
    onstep?: (item: ImageCard, index: number) => void;
    onneed?: (count: number) => void;
    onclose: () => void;
  }

  const { id, list = { items: [], total: 0 }, onstep, onneed, onclose }: Props = $props();

  const LOOK_AHEAD = 20;
  const REFRESH_REST_MS = 400;

  const detail = new Resource<ImageDetail>();
  const load = () => detail.load((signal) => known.readImage(id, signal));
  const index = $derived(list.items.findIndex((item) => item.id === id));
  const current = $derived(detail.value?.id === id ? detail.value : undefined);

  watch(() => `${id} ${live.connections}`, load);
  // A decision or a mark, made here or elsewhere, changes the details.
  watch(
    () => live.changes,
    paced(REFRESH_REST_MS, () => current && load()),
  );
  watch(
    () => index,
    () => index >= 0 && onneed?.(index + LOOK_AHEAD),
  );
</script>

{#snippet inspector()}
  {#if detail.error && !current}
    <Failure what="The details" error={detail.error} retry={load} />
  {:else if detail.value}
    <!-- The last image's details stay until the next arrive, but cannot be copied by mistake. -->
    <div inert={!current}><ImageInspector image={detail.value} /></div>
  {:else}
    <Loading />
  {/if}
{/snippet}

<Modal label="Viewer" shape="screen" {onclose}>
  {#if index >= 0}
    <Viewer items={list.items} total={list.total} {index} {onstep} {onclose} {inspector} />
  {:else if current}
    {#key id}
      <Viewer items={[current]} total={1} index={0} {onclose} {inspector} />
    {/key}
  {:else}
    <div class="waiting">
      {#if detail.error}
        <Failure what="This image" error={detail.error} retry={load}>
          <button class="button primary" onclick={onclose}>Go back</button>
        </Failure>
      {:else}
        <Loading />
      {/if}
    </div>
  {/if}
</Modal>

<style>
  .waiting {
    display: flex;
    height: 100%;
  }

  [inert] {
    opacity: 0.4;
    transition: opacity 0.15s 0.2s;
  }
</style>
