<script lang="ts">
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
</script>

<div role="status" aria-label="Loading"><LoaderCircle class="spin" /></div>

<style>
  /* The delay keeps a quick answer from flashing a spinner. */
  div {
    display: flex;
    justify-content: center;
    margin: auto;
    padding: 16px;
    color: var(--muted);
    animation: appear 0.2s 0.25s backwards;
  }

  @keyframes appear {
    from {
      opacity: 0;
    }
  }
</style>
