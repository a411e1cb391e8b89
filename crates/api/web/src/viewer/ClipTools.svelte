<!-- @component The settings and keys of a video or a sound. -->
<script lang="ts">
  import CirclePlay from '@lucide/svelte/icons/circle-play';
  import Repeat from '@lucide/svelte/icons/repeat';
  import VolumeX from '@lucide/svelte/icons/volume-x';
  import IconButton from '../ui/IconButton.svelte';
  import { runPageKey } from '../ui/keys';
  import { playback, type ClipKind } from './playback';

  const { kind, player }: { kind: ClipKind; player: () => HTMLMediaElement | null | undefined } =
    $props();

  const settings = $derived([
    { setting: playback[kind].autoplay, icon: CirclePlay, label: 'Autoplay', key: 'a' },
    { setting: playback[kind].muted, icon: VolumeX, label: 'Mute', key: 'm' },
    { setting: playback[kind].loop, icon: Repeat, label: 'Loop', key: 'l' },
  ]);
  const toggle = (setting: { value: boolean }) => () => (setting.value = !setting.value);

  function playOrPause() {
    const clip = player();
    if (clip?.paused) clip.play().catch(() => {});
    else clip?.pause();
  }

  /** Generated clips last from a second to minutes, so a step is a share of the length. */
  const seek = (share: number) => () => {
    const clip = player();
    if (clip && Number.isFinite(clip.duration)) clip.currentTime += clip.duration * share;
  };

  function onkeydown(event: KeyboardEvent) {
    const hasOwnSpace = (event.target as Element).closest('button, summary, video, audio');
    runPageKey(event, {
      ...Object.fromEntries(settings.map(({ key, setting }) => [key, toggle(setting)])),
      ' ': hasOwnSpace ? undefined : playOrPause,
      k: playOrPause,
      ',': seek(-0.1),
      '.': seek(0.1),
    });
  }
</script>

<svelte:window {onkeydown} />

{#each settings as { setting, icon, label, key } (key)}
  <IconButton
    {icon}
    {label}
    shortcut={key.toUpperCase()}
    aria-pressed={setting.value}
    onclick={toggle(setting)}
  />
{/each}
