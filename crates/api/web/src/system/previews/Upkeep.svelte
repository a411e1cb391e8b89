<!-- @component The state of the preview cache, and the work that each part of it invites. -->
<script lang="ts">
  import { jobs } from '../../activity/jobs.svelte';
  import { api, body } from '../../api/client';
  import type { components } from '../../api/schema';
  import Confirm from '../../ui/Confirm.svelte';
  import { formatBytes, formatCount, formatNumber } from '../../ui/format';
  import Line from '../Line.svelte';
  import Underway from '../Underway.svelte';

  const { status }: { status: components['schemas']['PreviewStatus'] } = $props();

  const { stored, outdated, orphans, missing, failed, cap_bytes } = $derived(status);
  const previews = (count: number) => formatCount(count, 'preview');
  const amount = ({ count, bytes }: typeof stored) =>
    count ? `${formatNumber(count)} · ${formatBytes(bytes)}` : 'None';

  const actions = $derived({
    rebuild: {
      label: 'Rebuild',
      useful: stored.count + missing > 0,
      plan: `Makes ${previews(stored.count + missing)} afresh from your files, with the present settings.`,
    },
    clear: {
      label: 'Clear',
      useful: stored.count > 0,
      plan: `Deletes ${previews(stored.count)}, which frees ${formatBytes(stored.bytes)}. Each is made again when it is needed.`,
    },
    convert: {
      label: 'Convert',
      useful: outdated.count > 0,
      plan: `Replaces ${previews(outdated.count)} made with other settings.`,
    },
    missing: {
      label: 'Make',
      useful: missing > 0,
      plan: `Makes ${previews(missing)} now, ahead of need.`,
    },
    tidy: {
      label: 'Tidy',
      useful: true,
      plan: `Deletes ${previews(orphans.count)} of no image (${formatBytes(orphans.bytes)}), any temporary files, and whatever is over the limit.`,
    },
  });
  type Action = keyof typeof actions;

  let chosen = $state<Action>();
  const job = $derived(jobs.underway('preview-upkeep', 'previews'));

  async function run(action: Action) {
    const params = { path: { action } };
    jobs.announce(await body(api.POST('/api/v1/previews/{action}', { params })));
  }
</script>

{#snippet button(action: Action)}
  {const { label, useful } = $derived(actions[action])}
  <button class="button" disabled={!useful} onclick={() => (chosen = action)}>{label}…</button>
{/snippet}

<Line name="Stored" remark={amount(stored) + (cap_bytes ? ` of ${formatBytes(cap_bytes)}` : '')}>
  {@render button('rebuild')}
  {@render button('clear')}
</Line>
<Line name="Outdated" remark={amount(outdated)}>{@render button('convert')}</Line>
<Line name="Not made yet" remark={missing ? formatNumber(missing) : 'None'}>
  {@render button('missing')}
</Line>
<Line name="Left over" remark={amount(orphans)}>{@render button('tidy')}</Line>
{#if failed > 0}<Line name="Could not be made" remark={formatNumber(failed)} />{/if}
<Underway {job} />

{#if chosen}
  {const action = $derived(chosen)}
  <Confirm
    title="{actions[action].label} previews"
    action={actions[action].label}
    onconfirm={() => run(action)}
    onclose={() => (chosen = undefined)}
  >
    <p>{actions[action].plan}</p>
    <p class="muted">Your picture files are not touched.</p>
  </Confirm>
{/if}
