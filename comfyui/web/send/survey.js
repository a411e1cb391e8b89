import { currentWorkflow, locate, numbering, textBox } from './canvas.js';

/** @import { Editor } from './types' */

/**
 * The fields of a node that take one prompt, and the role that it has unless wired otherwise.
 * @typedef {{ names: string[], role?: 'positive' | 'negative' }} Group
 */

/** @type {Group} */
const MANAGED = { names: ['text'], role: 'positive' };
/** @param {string[]} names */
const encoder = (...names) => [{ names }];

/** @type {Record<string, Group[] | undefined>} */
const GROUPS = {
  PromptManager: [MANAGED],
  PromptManagerText: [MANAGED],
  PromptManagerFocused: [MANAGED],
  PromptManagerSplit: [MANAGED],
  PromptManagerPair: [MANAGED, { names: ['negative_text'], role: 'negative' }],
  CLIPTextEncode: encoder('text'),
  CLIPTextEncodeControlnet: encoder('text'),
  CLIPTextEncodeFlux: encoder('clip_l', 't5xxl'),
  CLIPTextEncodeHiDream: encoder('clip_l', 'clip_g', 't5xxl', 'llama'),
  CLIPTextEncodeHunyuanDiT: encoder('bert', 'mt5xl'),
  CLIPTextEncodeLumina2: encoder('user_prompt'),
  CLIPTextEncodePixArtAlpha: encoder('text'),
  CLIPTextEncodeSD3: encoder('clip_l', 'clip_g', 't5xxl'),
  CLIPTextEncodeSDXL: encoder('text_g', 'text_l'),
  CLIPTextEncodeSDXLRefiner: encoder('text'),
  TextEncodeHunyuanVideo_ImageToVideo: encoder('prompt'),
  TextEncodeQwenImageEdit: encoder('prompt'),
  TextEncodeQwenImageEditPlus: encoder('prompt'),
};

/**
 * What the canvas holds. The server works out the roles, from the graph.
 * @param {Editor} app
 */
export async function survey(app) {
  const workflow = currentWorkflow(app);
  const { output: graph } = await app.graphToPrompt();
  if (workflow !== currentWorkflow(app)) throw new Error('The tab has just changed its workflow.');

  const numberOf = numbering();
  const editors = Object.entries(graph).flatMap(([id, { class_type }]) => {
    const place = locate(app, id);
    if (!place) return [];
    /** @param {string} name */
    const field = (name) => {
      const box = textBox(place, name);
      if (box === 'wired') return { name, value: null, widget: numberOf({}) };
      return box && { name, value: String(box.value ?? ''), widget: numberOf(box) };
    };
    return (GROUPS[class_type] ?? []).map((group) => {
      /** @param {string} name */
      const addition = (name) => {
        const found = group === MANAGED && field(name);
        return found ? found.value : '';
      };
      return {
        node: id,
        class: class_type,
        title: place.node.title,
        usual_role: group.role,
        fields: group.names.flatMap((name) => field(name) ?? []),
        prepend: addition('prepend_text'),
        append: addition('append_text'),
      };
    });
  });
  const name = app.extensionManager.workflow.activeWorkflow?.filename ?? '';
  return { workflow, name, address: location.host, visible: !document.hidden, graph, editors };
}
