import { counted, element, uniqueId } from '../dom.js';
import { serverUrl } from '../server.js';

/** @import { Schemas } from '../comfy' */

/** More of a text than a row can show. */
const EXCERPT = 300;

/**
 * A prompt as the list shows it.
 * @param {Schemas['PromptItem']} prompt
 * @param {() => void} onclick
 */
export function row(prompt, onclick) {
  return element(
    'div',
    { className: 'pt-row', role: 'option', id: uniqueId(), onclick },
    picture(prompt.previews[0]),
    element(
      'div',
      {},
      element(
        'p',
        {},
        prompt.title && element('strong', {}, `${prompt.title} `),
        prompt.text.slice(0, EXCERPT),
      ),
      facts(prompt),
    ),
  );
}

/**
 * An image's preview, or a quiet icon where there is none.
 * @param {Schemas['ImageItem']} [image]
 */
export function picture(image) {
  const icon = element('i', { className: `pi pi-${image ? 'image' : 'align-left'}` });
  const box = element('span', { className: 'pt-picture' }, icon);
  if (image) {
    const preview = element('img', { loading: 'lazy', alt: '', draggable: false });
    preview.onerror = () => preview.remove();
    preview.src = serverUrl(image.preview_url);
    box.append(preview);
  }
  return box;
}

/**
 * The rating, category, tags and counts of a prompt.
 * @param {Schemas['PromptItem']} prompt
 */
export function facts({ rating, category, tags, images, created_at }) {
  const stars = { className: 'pt-stars', role: 'img', ariaLabel: `Rated ${rating}` };
  return element(
    'small',
    { className: 'pt-facts' },
    rating !== null && element('span', stars, '★'.repeat(rating)),
    category && element('span', { className: 'pt-category' }, category),
    ...tags.map((tag) => element('span', { className: 'pt-tag' }, tag)),
    images > 0 && element('span', {}, counted(images, 'image')),
    element('span', {}, new Date(created_at).toLocaleDateString([], { dateStyle: 'medium' })),
  );
}
