<!-- @component Says on every page that the daily backup failed, until it works or is dismissed. -->
<script lang="ts">
  import Banner from '../../shell/Banner.svelte';
  import { Preference } from '../../shell/preference.svelte';
  import { backups } from './backups';

  const dismissed = new Preference('dismissed-backup-failure', 0);
  backups.follow();
  const failure = $derived(backups.value?.last_failure);
</script>

{#if failure && failure.at !== dismissed.value}
  <Banner
    label="Failed backup"
    title="The last backup failed."
    text={failure.message}
    failure
    ondismiss={() => (dismissed.value = failure.at)}
  >
    <a class="button" href="#/system?section=backup">See backups</a>
  </Banner>
{/if}
