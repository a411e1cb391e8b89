<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, action, children }: { title: string; action?: Snippet; children: Snippet } =
    $props();
</script>

<section aria-label={title}>
  <header>
    <h3 class="eyebrow">{title}</h3>
    {@render action?.()}
  </header>
  {@render children()}
</section>

<style>
  section {
    padding-top: 10px;
    border-top: 1px solid var(--line);
  }

  header {
    display: flex;
    align-items: center;
    justify-content: space-between;
    min-height: calc(var(--control) - 6px);
    margin-bottom: 2px;
  }
</style>
