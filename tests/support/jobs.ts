/** The usual graph, for the stand-in ComfyUI. A positive with a prefix goes through the pack's node. */
export function textToImage(positive: string, negative: string, seed: number, prepend_text = '') {
  const node = (class_type: string, inputs: object) => ({ class_type, inputs });
  const clip = ['model', 1];
  return {
    model: node('CheckpointLoaderSimple', { ckpt_name: 'base.safetensors' }),
    positive: prepend_text
      ? node('PromptManager', { text: positive, prepend_text, clip })
      : node('CLIPTextEncode', { text: positive, clip }),
    negative: node('CLIPTextEncode', { text: negative, clip }),
    latent: node('EmptyLatentImage', { width: 32, height: 24, batch_size: 1 }),
    sampler: node('KSampler', {
      ...{ seed, steps: 20, cfg: 4.5, sampler_name: 'euler', scheduler: 'normal', denoise: 1 },
      ...{ model: ['model', 0], positive: ['positive', 0], negative: ['negative', 0] },
      latent_image: ['latent', 0],
    }),
    decode: node('VAEDecode', { samples: ['sampler', 0], vae: ['model', 2] }),
    save: node('SaveImage', { images: ['decode', 0], filename_prefix: 'ComfyUI' }),
  };
}

/** The same graph, with a node that fails before anything is saved. */
export function failing(graph: ReturnType<typeof textToImage>) {
  return {
    ...graph,
    fail: { class_type: 'Fail', inputs: { value: ['decode', 0], message: 'out of memory' } },
    save: { ...graph.save, inputs: { ...graph.save.inputs, images: ['fail', 0] } },
  };
}

export async function queue(host: string, prompt: object) {
  const headers = { 'content-type': 'application/json' };
  const answer = await fetch(`${host}prompt`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ prompt }),
  });
  if (!answer.ok) throw new Error(await answer.text());
}
