<!-- @component One topic of a System section. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, text, children }: { title: string; text: string; children: Snippet } = $props();
</script>

<section aria-label={title}>
  <h2>{title}</h2>
  <p class="muted">{text}</p>
  {@render children()}
</section>

<style>
  section {
    padding: clamp(10px, 2vw, 16px);
    border: 1px solid var(--line);
    border-radius: 10px;
    background: var(--panel);
  }

  h2 {
    font-size: 14px;
    font-weight: 600;
  }

  p {
    margin: 2px 0 12px;
  }
</style>
