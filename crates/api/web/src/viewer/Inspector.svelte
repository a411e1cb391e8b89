<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { serverUrl, type ImageDetail } from '../api/client';
  import { fileName, folderOf, formatBytes, formatDimensions, formatTime } from '../ui/format';
  import Facts from './Facts.svelte';
  import PromptBlock from './PromptBlock.svelte';
  import { settingsOf, type Fact } from './settings';

  const { image, onsearch }: { image: ImageDetail; onsearch: (query: string) => void } = $props();

  const settings = $derived(settingsOf(image));
  const warnings = $derived([
    ...(image.offline ? [`${image.source_name} is offline, so the original is out of reach.`] : []),
    ...(image.missing ? ['The file is no longer at this place.'] : []),
    ...image.warnings,
  ]);
  const file: Fact[] = $derived([
    { label: 'Name', text: fileName(image.path) },
    { label: 'Folder', text: [image.source_name, folderOf(image.path)].filter(Boolean).join('/') },
    { label: 'Dimensions', text: formatDimensions(image) },
    { label: 'Size', text: formatBytes(image.size), note: image.format?.toUpperCase() },
    { label: 'Modified', text: formatTime(image.modified) },
    { label: 'Tags', text: image.tags.join(', ') },
    { label: 'SHA-256', text: image.sha256?.slice(0, 16).concat('…'), copy: image.sha256 },
  ]);
</script>

{#snippet download(document: 'workflow' | 'graph', label: string)}
  <a
    class="button"
    href={serverUrl(`/api/v1/images/${image.id}/${document}`)}
    download="{fileName(image.path).replace(/\.[^.]*$/, '')}.{document}.json"
  >
    <Download />
    {label}
  </a>
{/snippet}

<div class="inspector">
  {#if warnings.length > 0}
    <ul aria-label="Warnings">
      {#each warnings as warning, index (index)}<li><TriangleAlert />{warning}</li>{/each}
    </ul>
  {/if}

  <PromptBlock side="positive" prompt={image.positive} />
  <PromptBlock side="negative" prompt={image.negative} />

  {#if settings.length > 0}
    <section aria-label="Settings">
      <h3 class="eyebrow">Settings</h3>
      <Facts facts={settings} {onsearch} />
    </section>
  {/if}

  {#if image.passes.length > 1}
    <section aria-label="Passes">
      <h3 class="eyebrow">Passes</h3>
      {#each image.passes as pass, index (index)}
        <details>
          <summary>{pass.class} <span class="muted">#{pass.node}</span></summary>
          <div class="pass">
            {#each ['positive', 'negative'] as const as side (side)}
              {#if pass[side].text !== image[side].text}
                <PromptBlock {side} prompt={pass[side]} />
              {/if}
            {/each}
            <Facts facts={settingsOf(pass)} {onsearch} />
          </div>
        </details>
      {/each}
    </section>
  {/if}

  <section aria-label="File">
    <h3 class="eyebrow">File</h3>
    <Facts facts={file} {onsearch} />
  </section>

  {#if image.has_workflow || image.has_graph}
    <footer>
      {#if image.has_workflow}{@render download('workflow', 'Workflow')}{/if}
      {#if image.has_graph}{@render download('graph', 'API graph')}{/if}
    </footer>
  {/if}
</div>

<style>
  .inspector,
  .pass {
    display: grid;
    grid-template-columns: 100%;
    gap: 14px;
  }

  .inspector {
    padding: 13px 16px 20px;
  }

  .pass {
    padding: 4px 0 10px 14px;
  }

  ul {
    display: grid;
    gap: 6px;
    padding: 9px 10px;
    border-radius: var(--radius);
    background: color-mix(in srgb, var(--caution) 12%, transparent);
    color: var(--caution);
    font-size: 12px;
    overflow-wrap: anywhere;
  }

  li {
    display: flex;
    gap: 8px;
  }

  section {
    padding-top: 14px;
    border-top: 1px solid var(--line);
  }

  h3 {
    margin-bottom: 6px;
  }

  summary {
    padding: 3px 0;
    overflow-wrap: anywhere;
  }

  footer {
    display: flex;
    flex-wrap: wrap;
    gap: 8px;
  }

  .button {
    flex: 1;
  }
</style>
