<script lang="ts">
  import PageHeader from '../shell/PageHeader.svelte';
  import { router } from '../shell/router.svelte';
  import Tabs from '../ui/Tabs.svelte';
  import { SECTIONS } from './sections';

  const wanted = $derived(new URLSearchParams(router.query).get('section'));
  const section = $derived(SECTIONS.find(({ id }) => id === wanted) ?? SECTIONS[0]);
</script>

<PageHeader><h1>System</h1></PageHeader>

<nav aria-label="System">
  <Tabs
    label="Sections"
    tabs={SECTIONS}
    current={section.id}
    onchoose={(id) => router.push(`#/system?section=${id}`)}
  />
</nav>

<div class="scrolling-page">
  <div class="column"><section.view /></div>
</div>

<style>
  nav {
    flex: none;
    height: var(--tabs);
    padding: 0 4px;
    overflow: auto hidden;
    box-shadow: inset 0 -1px var(--line);
  }

  .column {
    display: grid;
    grid-template-columns: 100%;
    gap: 12px;
    width: min(760px, 100%);
    margin: 0 auto;
    padding: clamp(8px, 2vw, 20px);
  }
</style>
