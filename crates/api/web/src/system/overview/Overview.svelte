<script lang="ts">
  import { live } from '../../api/live.svelte';
  import Loaded from '../Loaded.svelte';
  import { Reading } from '../reading';
  import SettingsProblem from '../settings/SettingsProblem.svelte';
  import Categories from './Categories.svelte';
  import Health from './Health.svelte';
  import { readStats } from './stats';
  import Storage from './Storage.svelte';
  import Totals from './Totals.svelte';

  const stats = new Reading(readStats).follow(() => live.changes);
</script>

<SettingsProblem />
<Loaded from={stats}>
  {#snippet children(read)}
    <Totals {...read} />
    <Storage {...read} />
    {#if read.categories.some(({ name }) => name)}<Categories categories={read.categories} />{/if}
  {/snippet}
</Loaded>
<!-- A library that cannot be counted is the one that needs its check. -->
{#if stats.value || stats.error}<Health />{/if}
