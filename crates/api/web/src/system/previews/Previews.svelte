<script lang="ts">
  import { api, body } from '../../api/client';
  import { diagnostics } from '../diagnostics/diagnostics';
  import Loaded from '../Loaded.svelte';
  import Panel from '../Panel.svelte';
  import { Reading } from '../reading';
  import type { Field } from '../settings/settings';
  import SettingsForm from '../settings/SettingsForm.svelte';
  import Upkeep from './Upkeep.svelte';

  const status = new Reading((signal) => body(api.GET('/api/v1/previews', { signal }))).follow();
  diagnostics.follow();

  const fields: Field[] = $derived([
    {
      key: 'previews.format',
      kind: 'choice',
      name: 'Format',
      remark:
        diagnostics.value && !diagnostics.value.jxl_encoder
          ? "JPEG XL needs libjxl's cjxl and djxl, which were not found"
          : undefined,
      options: { webp: 'WebP', jpeg: 'JPEG', jxl: 'JPEG XL' },
    },
    { key: 'previews.quality', kind: 'number', name: 'Quality', min: 1, max: 100 },
    { key: 'previews.size', kind: 'number', name: 'Size, in pixels', min: 128, max: 2048 },
    {
      key: 'previews.cap_mb',
      kind: 'number',
      name: 'Most disk space, in MB',
      remark: '0 sets no limit',
      min: 0,
    },
  ]);
</script>

<Panel
  title="Preview settings"
  text="A change applies to new previews. The others become outdated, and can be converted."
>
  <SettingsForm {fields} onsaved={status.reload} />
</Panel>

<Panel title="Stored previews" text="Previews can always be made again from your files.">
  <Loaded from={status}>
    {#snippet children(found)}<Upkeep status={found} />{/snippet}
  </Loaded>
</Panel>
