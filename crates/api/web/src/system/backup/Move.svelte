<script lang="ts">
  import { api, body } from '../../api/client';
  import type { components } from '../../api/schema';
  import { typedPath } from '../../ui/files';
  import Panel from '../Panel.svelte';
  import Warning from '../Warning.svelte';
  import MoveDialog from './MoveDialog.svelte';

  let folder = $state('');
  let plan = $state.raw<components['schemas']['MovePlan']>();
  let refusal = $state<string>();

  async function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    refusal = undefined;
    await body(api.POST('/api/v1/move/plan', { body: { folder: typedPath(folder) } })).then(
      (planned) => (plan = planned),
      (error: Error) => (refusal = error.message),
    );
  }
</script>

<Panel
  title="Move library"
  text="Moves the library to another folder on the computer that runs Promptarium, while you keep working. Your picture folders stay where they are."
>
  <form {onsubmit}>
    <input
      class="field"
      aria-label="New folder of the library"
      placeholder="/path/to/new/folder"
      spellcheck="false"
      bind:value={folder}
    />
    <button class="button" disabled={!folder.trim()}>Move…</button>
  </form>
  {#if refusal}<Warning>{refusal}</Warning>{/if}
</Panel>

{#if plan}
  <MoveDialog {plan} onmoved={() => (folder = '')} onclose={() => (plan = undefined)} />
{/if}

<style>
  form {
    display: flex;
    gap: 8px;
  }

  input {
    flex: 1;
  }
</style>
