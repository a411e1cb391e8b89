<!-- @component The plan for removing a source, and the button that carries it out. -->
<script lang="ts">
  import { api, body, type Source } from '../api/client';
  import { Resource } from '../api/resource.svelte';
  import { navigation } from '../images/navigation.svelte';
  import { formatCount, formatNumber } from '../ui/format';
  import { toast } from '../ui/toast.svelte';
  import SourceDialog from './SourceDialog.svelte';
  import { sources } from './sources.svelte';

  const { source, onclose }: { source: Source; onclose: () => void } = $props();

  let error = $state<string>();
  let busy = $state(false);

  const trash = new Resource<{ count: number }>();
  $effect(() => {
    const part = { which: { source: source.id } };
    void trash.load((signal) => body(api.POST('/api/v1/trash/empty/plan', { body: part, signal })));
  });

  async function remove() {
    const { id, name } = source;
    busy = true;
    try {
      await sources.remove(source);
      if (navigation.view.source === id) navigation.refine({ source: undefined, folder: '' });
      toast.show(`Removed ${name}. Its files were not touched.`);
      onclose();
    } catch (failure) {
      error = (failure as Error).message;
    }
    busy = false;
  }
</script>

<SourceDialog
  title="Remove {source.name}?"
  path={source.path}
  text="The library stops listing and watching this folder. If it has only moved, relocate it instead."
  {onclose}
>
  <dl>
    <dt class="eyebrow">Forgotten</dt>
    <dd>
      The records and stored workflows of {formatCount(source.images, 'image')}
      {#if source.missing > 0}and {formatNumber(source.missing)} missing{/if}
    </dd>
    <dt class="eyebrow">Kept</dt>
    <dd>Every file, untouched</dd>
    {#if trash.value?.count}
      <dd>
        The {formatCount(trash.value.count, 'file')} in its trash, shown again if you add the folder again
      </dd>
    {/if}
    <dd>All prompts</dd>
    <dd>Tags, ratings and other marks, which return when the same files are listed again</dd>
  </dl>
  <p role="alert">{error}</p>
  <footer>
    <button class="button" onclick={onclose}>Cancel</button>
    <button class="button danger" disabled={busy} onclick={remove}>Remove</button>
  </footer>
</SourceDialog>

<style>
  dd + dt {
    margin-top: 12px;
  }

  dd {
    display: list-item;
    margin: 2px 0 0 16px;
  }

  p {
    margin-top: 10px;
    color: var(--negative);
  }

  footer {
    display: flex;
    justify-content: flex-end;
    gap: 8px;
    margin: 10px 0 4px;
  }
</style>
