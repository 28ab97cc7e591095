import { find } from './dom.js';

/**
 * Takes the files from a button's dialog, or dropped on a zone.
 * @param {{button: string, input: string, zone: string}} selectors
 * @param {(...files: File[]) => void} take
 */
export function acceptFile(selectors, take) {
  const input = find(selectors.input, HTMLInputElement);
  const zone = find(selectors.zone, HTMLElement);
  find(selectors.button, HTMLElement).addEventListener('click', () => input.click());
  input.addEventListener('change', () => {
    if (input.files?.[0]) take(...input.files);
    input.value = '';
  });
  zone.addEventListener('dragover', event => zone.classList.toggle('dropping', holdsFiles(event)));
  zone.addEventListener('dragleave', () => zone.classList.remove('dropping'));
  zone.addEventListener('drop', event => {
    zone.classList.remove('dropping');
    if (event.dataTransfer?.files[0]) take(...event.dataTransfer.files);
  });
}

/** Keeps a dropped file from replacing the page, and the user's work with it. */
export function catchDrops() {
  for (const type of /** @type {const} */ (['dragover', 'drop'])) {
    document.addEventListener(type, event => holdsFiles(event) && event.preventDefault());
  }
}

/** @param {DragEvent} event */
function holdsFiles(event) {
  return event.dataTransfer?.types.includes('Files') ?? false;
}
