<!-- @component Edits some of the settings. A refusal, or a change elsewhere, keeps what was typed. -->
<script lang="ts">
  import { ApiError } from '../../api/client';
  import { toast } from '../../ui/toast.svelte';
  import Buttons from '../Buttons.svelte';
  import Loaded from '../Loaded.svelte';
  import Warning from '../Warning.svelte';
  import Setting from './Setting.svelte';
  import { save, settings, valueOf, type Edits, type Field, type SettingsState } from './settings';
  import SettingsProblem from './SettingsProblem.svelte';

  const { fields, onsaved }: { fields: Field[]; onsaved?: () => void } = $props();

  const CONFLICT =
    'The settings were changed elsewhere, so nothing was saved. Your values are still here: save again to use them.';

  /** What was typed, and the revision of the file that was on show when the typing began. */
  let draft = $state<{ edits: Edits; revision: string }>();
  let refusal = $state<string>();
  let conflicted = $state(false);
  let busy = $state(false);

  function forget() {
    [draft, refusal, conflicted] = [undefined, undefined, false];
  }

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    if (!draft || busy) return;
    busy = true;
    try {
      await save(draft.edits, draft.revision);
      forget();
      toast.show('Saved the settings.');
      onsaved?.();
    } catch (failure) {
      refusal = (failure as Error).message;
      if (failure instanceof ApiError && failure.code === 'settings-changed') {
        settings.value = failure.current as SettingsState;
        [draft.revision, refusal, conflicted] = [settings.value.revision, CONFLICT, true];
      } else {
        settings.reload();
      }
    }
    busy = false;
  }
</script>

<svelte:window onbeforeunload={(event) => draft && event.preventDefault()} />

<SettingsProblem />
<Loaded from={settings}>
  {#snippet children({ settings: saved, revision, problem })}
    <form {onsubmit}>
      {#each fields as field (field.key)}
        {const stored = $derived(valueOf(saved, field.key))}
        {const typed = $derived(draft?.edits[field.key])}
        <Setting
          {field}
          value={typed === undefined ? stored : typed}
          theirs={conflicted && typed !== undefined && typed !== stored ? stored : undefined}
          onedit={(value) => {
            draft ??= { edits: {}, revision };
            draft.edits[field.key] = value;
          }}
        />
      {/each}
      {#if refusal}<Warning>{refusal}</Warning>{/if}
      {#if draft}
        <Buttons>
          <button class="button primary" disabled={!!problem}>Save</button>
          <button class="button" type="button" onclick={forget}>Discard</button>
        </Buttons>
      {/if}
    </form>
  {/snippet}
</Loaded>
