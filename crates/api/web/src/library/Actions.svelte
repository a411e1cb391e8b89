<!-- @component What can be done to several prompts at once, by button or by key. -->
<script lang="ts">
  import Archive from '@lucide/svelte/icons/archive';
  import ArchiveRestore from '@lucide/svelte/icons/archive-restore';
  import Eraser from '@lucide/svelte/icons/eraser';
  import Shapes from '@lucide/svelte/icons/shapes';
  import Star from '@lucide/svelte/icons/star';
  import Tag from '@lucide/svelte/icons/tag';
  import Trash from '@lucide/svelte/icons/trash-2';
  import { RATINGS } from '../marks/edit';
  import NameSheet from '../marks/NameSheet.svelte';
  import Stars from '../marks/Stars.svelte';
  import BulkBar from '../selection/BulkBar.svelte';
  import { Picked } from '../selection/picked';
  import { formatCount } from '../ui/format';
  import IconButton from '../ui/IconButton.svelte';
  import { runKey } from '../ui/keys';
  import Sheet from '../ui/Sheet.svelte';
  import { toast } from '../ui/toast.svelte';
  import { matching, type ListView } from './address';
  import DeleteDialog from './DeleteDialog.svelte';
  import { archive, edit, rate, type PromptChange, type PromptItem } from './prompts';
  import type { PromptSelection } from './prompts';

  interface Props {
    view: ListView;
    total: number;
    picked: Picked;
  }

  let { view, total, picked = $bindable() }: Props = $props();

  let dialog = $state<'tag' | 'untag' | 'category' | 'rating' | 'delete'>();
  /** The row that a key was pressed on, which stands in while nothing is selected. */
  let row = $state.raw<PromptItem>();

  const selection: PromptSelection = $derived(
    picked.all
      ? { matching: { ...matching(view), except: picked.ids } }
      : { prompts: picked.active || !row ? picked.ids : [row.id] },
  );
  const them = $derived(formatCount(picked.active ? picked.count(total) : 1, 'prompt'));
  const archived = $derived(view.archived || /(^|\s)is:archived\b/.test(view.q));

  const onclose = () => (dialog = undefined);
  const clear = () => (picked = Picked.NONE);
  const ask = (question: typeof dialog) => () => (dialog = question);
  const toggleArchive = () => toast.reportFailure(archive(selection, !archived).then(clear));

  function change(change: PromptChange, done: string) {
    toast.reportFailure(edit(selection, change, done));
    onclose();
  }

  function onrate(rating: number | null) {
    toast.reportFailure(rate(selection, rating));
    onclose();
  }

  export function runActionKey(event: KeyboardEvent, item: PromptItem) {
    if (event.repeat) return;
    row = item;
    runKey(event, {
      ...Object.fromEntries([0, ...RATINGS].map((stars) => [stars, () => onrate(stars || null)])),
      t: ask('tag'),
      c: ask('category'),
      e: toggleArchive,
      Delete: ask('delete'),
      Backspace: ask('delete'),
    });
  }
</script>

{#if picked.active}
  <BulkBar count={picked.count(total)} {total} onall={() => (picked = Picked.ALL)} onclear={clear}>
    <IconButton icon={Star} label="Rate" shortcut="0–5" onclick={ask('rating')} />
    <IconButton icon={Tag} label="Add a tag" shortcut="T" onclick={ask('tag')} />
    <IconButton icon={Eraser} label="Remove a tag" onclick={ask('untag')} />
    <IconButton icon={Shapes} label="Set a category" shortcut="C" onclick={ask('category')} />
    <IconButton
      icon={archived ? ArchiveRestore : Archive}
      label={archived ? 'Unarchive' : 'Archive'}
      shortcut="E"
      onclick={toggleArchive}
    />
    <IconButton icon={Trash} label="Delete" shortcut="Del" onclick={ask('delete')} />
  </BulkBar>
{/if}

{#if dialog === 'tag'}
  <NameSheet
    title="Tag {them}"
    kind="tag"
    onpick={(tag) => change({ add_tags: [tag] }, `Added “${tag}” to`)}
    {onclose}
  />
{:else if dialog === 'untag'}
  <NameSheet
    title="Remove a tag from {them}"
    kind="tag"
    label="Tag to remove"
    onpick={(tag) => change({ remove_tags: [tag] }, `Removed “${tag}” from`)}
    {onclose}
  />
{:else if dialog === 'category'}
  <NameSheet
    title="Category of {them}"
    kind="category"
    onpick={(category) => change({ category }, `Set the category “${category}” for`)}
    {onclose}
  >
    <button class="link" onclick={() => change({ category: null }, 'Cleared the category of')}>
      Clear the category
    </button>
  </NameSheet>
{:else if dialog === 'rating'}
  <Sheet title="Rate {them}" {onclose}>
    <Stars rating={null} {onrate} />
    <button class="link" onclick={() => onrate(null)}>Clear the rating</button>
  </Sheet>
{:else if dialog === 'delete'}
  <DeleteDialog {selection} ondone={clear} {onclose} />
{/if}
