<script lang="ts">
  import CopyButton from '../../ui/CopyButton.svelte';
  import { formatBytes, formatTime } from '../../ui/format';
  import { backups } from '../backup/backups';
  import Line from '../Line.svelte';
  import Panel from '../Panel.svelte';
  import type { Stats } from './stats';

  const { sizes, location }: Stats = $props();

  const size = (bytes?: number | null) => (bytes == null ? 'Unreadable' : formatBytes(bytes));
  const last = $derived(backups.value?.backups[0]);
</script>

<Panel title="Storage" text={location.explanation}>
  <Line name="Location">
    <code>{location.folder}</code>
    <CopyButton text={location.folder} what="the library's folder" compact />
  </Line>
  <Line name="Database">{size(sizes.database)}</Line>
  <Line name="Previews">
    <a class="link" href="#/system?section=previews">{size(sizes.previews)}</a>
  </Line>
  <Line
    name="Backups"
    remark={last ? `The last was made ${formatTime(last.made_at)}` : backups.value && 'None yet'}
  >
    <a class="link" href="#/system?section=backup">{size(sizes.backups)}</a>
  </Line>
</Panel>
