<script lang="ts">
  import { frame } from '../shell/frame.svelte';
  import KeyHelp from '../shell/KeyHelp.svelte';
  import PageHeader from '../shell/PageHeader.svelte';
  import { router } from '../shell/router.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import ImageViewer from '../viewer/ImageViewer.svelte';
  import { parseView } from '../images/view';
  import Decisions from './Decisions.svelte';
  import Queue from './Queue.svelte';
  import { review } from './review.svelte';

  const HASHES = { queue: '#/review', decisions: '#/review?tab=decisions' };

  const tab = $derived(
    new URLSearchParams(router.query).get('tab') === 'decisions' ? 'decisions' : 'queue',
  );
  const { image } = $derived(parseView(router.query));

  const onview = (id: number) => router.push(`#/review?tab=${tab}&image=${id}`, { overlay: true });
</script>

<PageHeader>
  {#if !frame.narrow}<h1>Needs review</h1>{/if}
  <Tabs
    label="Needs review"
    current={tab}
    onchoose={(chosen) => router.push(HASHES[chosen])}
    tabs={[
      { id: 'queue', title: 'To review', count: review.pending },
      { id: 'decisions', title: 'Decisions' },
    ]}
  />
  <KeyHelp places={['Queue', 'Viewer', 'Marking', 'Clips']} />
</PageHeader>

{#if tab === 'queue'}
  <Queue viewing={image !== undefined || frame.drawerOpen} {onview} />
{:else}
  <Decisions {onview} />
{/if}

{#if image !== undefined}
  <ImageViewer id={image} onclose={() => router.dismiss(HASHES[tab])} />
{/if}
