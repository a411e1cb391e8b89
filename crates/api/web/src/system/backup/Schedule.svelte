<script lang="ts">
  import { formatTime } from '../../ui/format';
  import Panel from '../Panel.svelte';
  import type { Field } from '../settings/settings';
  import SettingsForm from '../settings/SettingsForm.svelte';
  import { backups } from './backups';

  const next = $derived(backups.value?.next_at);
  const fields: Field[] = $derived([
    {
      key: 'backups.daily',
      kind: 'switch',
      name: 'Back up daily',
      remark: next
        ? `Next ${next > Date.now() ? formatTime(next) : 'in a few minutes'}, if anything has changed`
        : undefined,
    },
    {
      key: 'backups.before_risky_work',
      kind: 'switch',
      name: 'Back up before risky work',
      remark: 'Such as maintenance or an import',
    },
    {
      key: 'backups.keep',
      kind: 'number',
      name: 'Backups to keep',
      remark: 'So many daily ones, and as many made on request',
      min: 1,
      max: 1000,
    },
    {
      key: 'backups.folder',
      kind: 'folder',
      name: 'Backup folder',
      remark: 'One on another drive also survives the loss of this one',
      placeholder: "In the library's folder",
    },
  ]);
</script>

<Panel title="Automatic backups" text="When backups are made, and where they are kept.">
  <SettingsForm {fields} onsaved={backups.reload} />
</Panel>
