/** @import { Form, RobotsDocument } from './api.js' */
/** @import { Editor } from './editor.js' */
import { call } from './api.js';
import { Builder } from './builder.js';
import { setUpCrawl } from './crawl.js';
import { find } from './dom.js';
import { catchDrops } from './files.js';
import { Inputs } from './inputs.js';
import { setUpReview } from './review.js';
import { Tester } from './tester.js';
import { Verdicts } from './verdicts.js';

/**
 * What outlives a reload of the tab, unless the server now starts with another file.
 * @typedef {{startedWith: string, original: RobotsDocument, text: string, urls: string, agents: string[], form: Form | undefined}} Saved
 */

const start = await call('start', {});
/** @type {Saved | null} */
const stored = JSON.parse(sessionStorage.getItem('work') ?? 'null');
const saved = stored?.startedWith === start.document.text ? stored : null;

const inputs = new Inputs(saved?.urls ?? start.urls, saved?.agents ?? start.agents);
const tester = new Tester(saved?.original ?? start.document, saved?.text ?? start.document.text);
const builder = new Builder(start.presets, inputs, saved?.form);
const verdicts = new Verdicts(tester.editor, inputs);

addEventListener('pagehide', () => {
  /** @type {Saved} */
  const work = {
    startedWith: start.document.text, original: tester.original, text: tester.editor.text,
    urls: inputs.urls.urls, agents: inputs.agents, form: builder.editor.text ? builder.form : saved?.form,
  };
  sessionStorage.removeItem('work'); // if the new is too large to keep, the old must not come back
  sessionStorage.setItem('work', JSON.stringify(work));
});

/**
 * The Tester and the Builder share one panel of URLs and verdicts.
 * @param {string} slot
 * @param {Editor} editor
 * @param {() => void} update
 */
function test(slot, editor, update) {
  find(slot, HTMLElement).append(find('#test-panel', HTMLElement));
  verdicts.editor = editor;
  editor.onChange = verdicts.update;
  inputs.onChange = update;
  update();
}

const views = new Map([
  ['tester', () => test('#tester-slot', tester.editor, verdicts.update)],
  ['builder', () => test('#builder-slot', builder.editor, builder.update)],
  ['review', setUpReview(tester, inputs)],
]);
if (document.querySelector('#crawl-view')) views.set('crawl', setUpCrawl(tester));

let current = '';
function showView() {
  // With a crawl, the page opens there, and any other fragment is a place in its report.
  const name = location.hash.slice(1);
  const next = views.has(name) ? name : views.has('crawl') ? 'crawl' : 'tester';
  if (next === current) return;
  current = next;
  for (const view of document.querySelectorAll('.view')) view.toggleAttribute('hidden', view.id !== `${current}-view`);
  for (const link of document.querySelectorAll('.top a')) link.ariaCurrent = link.getAttribute('href') === `#${current}` ? 'page' : null;
  views.get(current)?.();
}

find('#to-tester', HTMLElement).addEventListener('click', () => {
  tester.replace(builder.editor.text);
  location.hash = 'tester';
});
addEventListener('hashchange', showView);
catchDrops();
showView();
