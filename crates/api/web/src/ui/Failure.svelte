<script lang="ts">
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import type { Snippet } from 'svelte';
  import Notice from './Notice.svelte';

  interface Props {
    what: string;
    error: string;
    retry: () => void;
    children?: Snippet;
  }

  const { what, error, retry, children }: Props = $props();
</script>

<Notice icon={TriangleAlert} title="{what} could not be loaded" text={error} failure>
  {@render children?.()}
  <button class="button" onclick={() => retry()}>Try again</button>
</Notice>
