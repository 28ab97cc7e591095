/** @import { Inputs } from './inputs.js' */
/** @import { Tester } from './tester.js' */
import { call, failure, latest } from './api.js';
import { element, find } from './dom.js';
import { acceptFile } from './files.js';

/**
 * Sets up the Review view, and returns the function that fills it.
 * @param {Tester} tester
 * @param {Inputs} inputs
 */
export function setUpReview(tester, inputs) {
  const result = find('#review', HTMLElement);
  const update = latest(async () => {
    const { name, text, crlf } = tester.original;
    find('#original-name', HTMLElement).textContent = name;
    result.replaceChildren(element('p', 'muted', 'Comparing…'));
    result.innerHTML = await call('review', {
      ...inputs.urls, agents: inputs.agents, robots: tester.editor.file, original: crlf ? text.replaceAll('\n', '\r\n') : text,
    });
  }, notice => result.replaceChildren(notice));

  find('#accept', HTMLElement).addEventListener('click', () => {
    const { text, crlf } = tester.editor;
    tester.original = { ...tester.original, name: 'Edited text', text, crlf, example: false };
    update();
  });
  acceptFile({ button: '#open-original', input: '#original-file', zone: '#review-view' }, async file => {
    try {
      tester.original = await call('open', file, { query: { name: file.name } });
      update();
    } catch (error) {
      result.replaceChildren(failure(error));
    }
  });
  return update;
}
