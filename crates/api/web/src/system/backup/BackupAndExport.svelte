<script lang="ts">
  import ImportExport from '../import/ImportExport.svelte';
  import Backups from './Backups.svelte';
  import Move from './Move.svelte';
  import Restore from './Restore.svelte';
  import type { Candidate } from './restore';
  import RestoreDialog from './RestoreDialog.svelte';
  import Schedule from './Schedule.svelte';

  let candidate = $state.raw<Candidate>();
</script>

<Backups onrestore={(backup) => (candidate = backup)} />
<Schedule />
<Restore onfile={(file) => (candidate = file)} />
<Move />
<ImportExport />

{#if candidate}<RestoreDialog {candidate} onclose={() => (candidate = undefined)} />{/if}
