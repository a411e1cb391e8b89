<!-- @component A run's outcome as a mark, which its shape tells as well as its colour. -->
<script lang="ts">
  import type { Outcome } from './runs';

  const { outcome, cached = false }: { outcome: Outcome; cached?: boolean } = $props();
</script>

<span class={[outcome, { cached }]}></span>

<style>
  span {
    display: inline-block;
    flex: none;
    width: 10px;
    height: 10px;
    border: 2px solid;
    border-radius: 50%;
    background: currentColor;
    color: var(--positive);
  }

  .failed {
    border-radius: 2px;
    color: var(--negative);
    rotate: 45deg;
    scale: 0.9;
  }

  .interrupted {
    border-radius: 2px;
    color: var(--caution);
  }

  .cached.succeeded,
  .running,
  .unfinished,
  .unknown {
    background: var(--canvas);
  }

  .unfinished,
  .unknown {
    border-style: dotted;
    color: var(--muted);
  }

  .running {
    border-top-color: transparent;
    color: var(--accent);
    animation: spin 1.1s linear infinite;
  }
</style>
