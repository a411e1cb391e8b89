import { messageOf } from '../server.js';
import { asOneStep, currentWorkflow, locate, textBox } from './canvas.js';

/** @import { Widget } from '../comfy' */
/** @import { Editor, Write } from './types' */

/** A failure that is more than "it could not be done, and all is as it was". */
export class Refusal extends Error {
  /**
   * @param {'changed' | 'unknown'} kind
   * @param {string} message
   */
  constructor(kind, message) {
    super(message);
    this.kind = kind;
  }
}

/**
 * Writes every field or none. Nothing is awaited, so no edit comes between the check and the write.
 * @param {Editor} app
 * @param {Write} request
 * @returns The values read back.
 */
export function write(app, { workflow, fields }) {
  const targets = fields.map((field) => {
    const place = workflow === currentWorkflow(app) ? locate(app, field.node) : undefined;
    const box = place?.node.comfyClass === field.class ? textBox(place, field.name) : undefined;
    if (typeof box !== 'object' || (box.value ?? '') !== field.before) {
      throw new Refusal('changed', 'The canvas has changed since the preview. Nothing was sent.');
    }
    return { ...field, box };
  });

  return asOneStep(app, () => {
    try {
      for (const { box, after } of targets) set(box, after);
      if (targets.some(({ box, after }) => box.value !== after)) {
        throw new Error('a field did not keep the text');
      }
      return targets.map(({ box }) => box.value);
    } catch (cause) {
      for (const { box, before } of targets) restore(box, before);
      if (targets.some(({ box, before }) => box.value !== before)) {
        throw new Refusal('unknown', messageOf(cause));
      }
      throw new Error(`ComfyUI refused the text (${messageOf(cause)}). Nothing was changed.`, {
        cause,
      });
    } finally {
      app.graph.setDirtyCanvas(true, true);
    }
  });
}

/**
 * @param {Widget} box
 * @param {string} text
 */
function set(box, text) {
  box.value = text;
  box.callback?.(text);
}

/**
 * @param {Widget} box
 * @param {string} text
 */
function restore(box, text) {
  try {
    set(box, text);
  } catch {
    // The other fields must still be restored, and all are read back afterwards.
  }
}
