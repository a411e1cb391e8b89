<!-- @component Cancel and a main action, behind which a long report scrolls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { onclose, children }: { onclose: () => void; children: Snippet } = $props();
</script>

<footer>
  <button class="button" onclick={onclose}>Cancel</button>
  {@render children()}
</footer>

<style>
  footer {
    position: sticky;
    bottom: -14px;
    display: flex;
    justify-content: flex-end;
    gap: 8px;
    margin: 4px 0 -14px;
    padding: 10px 0 18px;
    background: var(--raised);
  }
</style>
