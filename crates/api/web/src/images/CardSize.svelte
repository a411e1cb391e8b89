<script lang="ts">
  import Image from '@lucide/svelte/icons/image';
  import { navigation } from './navigation.svelte';
</script>

<label class="size" title="Card size">
  <Image />
  <input
    type="range"
    aria-label="Card size"
    min="80"
    max="480"
    step="20"
    bind:value={navigation.cardSize.value}
  />
</label>

<style>
  .size {
    display: flex;
    align-items: center;
    gap: 8px;
    color: var(--muted);
  }

  input {
    flex: 1;
    width: 90px;
    height: var(--control);
    appearance: none;
    background: linear-gradient(var(--selected) 0 0) center / 100% 4px no-repeat;
    cursor: pointer;
    outline-offset: 0;
  }

  input::-webkit-slider-thumb {
    width: 13px;
    height: 13px;
    appearance: none;
    border-radius: 50%;
    background: var(--muted);
  }

  input::-moz-range-thumb {
    width: 13px;
    height: 13px;
    border: 0;
    background: var(--muted);
  }
</style>
