<script lang="ts">
  import CopyButton from '../../ui/CopyButton.svelte';
  import Line from '../Line.svelte';
  import Loaded from '../Loaded.svelte';
  import Panel from '../Panel.svelte';
  import type { Field } from '../settings/settings';
  import SettingsForm from '../settings/SettingsForm.svelte';
  import { diagnostics } from './diagnostics';
  import Log from './Log.svelte';

  const LEVELS = { error: 'Errors', warn: 'Warnings', info: 'Information', debug: 'Debugging' };
  const FIELDS: Field[] = [
    {
      key: 'threads',
      kind: 'number',
      name: 'Worker threads',
      remark: 'For scans and previews. 0 uses every core; fewer leave more to ComfyUI.',
      min: 0,
      max: 1024,
    },
    { key: 'log.level', kind: 'choice', name: 'Log level', options: LEVELS },
    { key: 'log.file_mb', kind: 'number', name: 'Size of a log file, in MB', min: 1, max: 1024 },
    { key: 'log.files', kind: 'number', name: 'Log files to keep', min: 1, max: 100 },
  ];

  diagnostics.follow();
</script>

<Panel title="Diagnostics" text="What to include when you report a problem.">
  <Loaded from={diagnostics}>
    {#snippet children(found)}
      {const facts = $derived(
        Object.entries({
          Promptarium: found.version,
          Platform: found.platform,
          SQLite: found.sqlite,
          'Worker threads in use': `${found.threads}, on ${found.cores} cores`,
          FFmpeg: found.ffmpeg ?? 'Not found',
          'JPEG XL encoder': found.jxl_encoder ?? 'Not found',
        }),
      )}
      {#each facts as [name, value] (name)}<Line {name}>{value}</Line>{/each}
      <CopyButton text={facts.map((fact) => fact.join(': ')).join('\n')} what="the diagnostics" />
    {/snippet}
  </Loaded>
</Panel>

<Panel title="Threads and logging" text="These are kept in settings.toml, in the library's folder.">
  <SettingsForm fields={FIELDS} onsaved={diagnostics.reload} />
</Panel>

<Log />
