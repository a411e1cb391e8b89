<script lang="ts">
  import { serverUrl, type ImageCard } from '../api/client';
  import { live } from '../api/live.svelte';
  import { dropRequest } from './drop-request';
  import Placeholder from './Placeholder.svelte';

  const { item }: { item: ImageCard } = $props();

  // A preview that failed is asked for again after a reconnection, or once the file has grown.
  const attempt = $derived([item.preview_url, item.size, live.connections].join());
  let failed = $state<string>();
  let loaded = $state(false);
</script>

<div>
  {#if item.preview_url && failed !== attempt}
    <img
      src={serverUrl(item.preview_url)}
      alt=""
      decoding="async"
      fetchpriority="low"
      class={{ loaded }}
      onload={() => (loaded = true)}
      onerror={() => (failed = attempt)}
      draggable="false"
      {@attach dropRequest}
    />
  {:else}
    <Placeholder {item} />
  {/if}
</div>

<style>
  div,
  img {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
  }

  div {
    background: var(--well);
  }

  img {
    object-fit: cover;
    opacity: 0;
    transition: opacity 0.12s;
  }

  .loaded {
    opacity: 1;
  }
</style>
