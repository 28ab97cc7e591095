/** @import { Editor } from './editor.js' */
import { changeAddress, readAddress, watchAddress } from '../../output/theme/assets/address.js';
import { setUpAgents } from './agents.js';
import { call, onReconnect } from './api.js';
import { Builder } from './builder.js';
import { setUpCrawl } from './crawl.js';
import { find } from './dom.js';
import { catchDrops } from './files.js';
import { Inputs } from './inputs.js';
import { setUpReview } from './review.js';
import { Tester, documentOf, draftOf } from './tester.js';
import { setUpUndo } from './undo.js';
import { Verdicts } from './verdicts.js';
import { Work } from './work.js';

const hasCrawl = document.querySelector('#crawl-view') !== null;
const start = await call('start', { fresh: false });
const exampleURLs = { text: start.urls, column: '', example: true };
const work = await Work.open({
  draft: draftOf(start.document), offered: start.document, urls: exampleURLs, list: null, agents: start.agents, form: start.presets[0].form, earlier: [],
});
if (work.parts.urls.example) work.edit({ urls: exampleURLs });

const inputs = new Inputs(work);
const tester = new Tester(work, inputs);
const builder = new Builder(start.presets, work, inputs);
const verdicts = new Verdicts(tester.editor, work, inputs);
setUpAgents(work);
setUpUndo(work);
tester.offer(start.document);

/**
 * The Tester and the Builder share one panel of URLs and verdicts.
 * @param {string} view
 * @param {Editor} editor
 */
function showVerdicts(view, editor) {
  for (const [place, panel] of [['slot', '#test-panel'], ['why', '#explanation']]) {
    const slot = find(`#${view}-${place}`, HTMLElement);
    if (!slot.firstElementChild) slot.append(find(panel, HTMLElement));
  }
  verdicts.editor = editor;
  verdicts.update();
}

/** For each view, what brings it up to date. */
const views = new Map([
  ['tester', () => showVerdicts('tester', tester.editor)],
  ['builder', () => builder.update()],
  ['review', setUpReview(work, inputs)],
]);
if (hasCrawl) views.set('crawl', setUpCrawl(tester));
builder.onWritten = () => current === 'builder' && showVerdicts('builder', builder.editor);

/** Asks what file the server starts with now, since it may have restarted or its crawl may have ended. */
async function checkOffer() {
  const now = await call('start', { fresh: true }).catch(() => null); // the view shows the failure
  if (now) tester.offer(now.document);
}

let current = '';
function showView() {
  // With a crawl, the page opens there, and any other place is one in its report.
  const { place } = readAddress();
  const next = views.has(place) ? place : hasCrawl ? 'crawl' : 'tester';
  if (next === current) return;
  current = next;
  for (const view of document.querySelectorAll('.view')) view.toggleAttribute('hidden', view.id !== `${current}-view`);
  for (const link of document.querySelectorAll('.top a')) link.ariaCurrent = link.getAttribute('href') === `#${current}` ? 'page' : null;
  views.get(current)?.();
  if (hasCrawl && current === 'tester') checkOffer();
}

// A plain link would drop the other views' filters from the address.
find('.top nav', HTMLElement).addEventListener('click', event => {
  if (!(event.target instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  changeAddress({ place: event.target.hash.slice(1) });
});
find('#to-tester', HTMLElement).addEventListener('click', () => {
  work.replace('“Edit in the Tester”', { draft: { ...work.parts.draft, source: documentOf('From the Builder', builder.editor.text), text: builder.editor.text } });
  changeAddress({ place: 'tester' });
});
onReconnect(() => {
  checkOffer();
  tester.editor.lint();
  views.get(current)?.();
});
work.watch(['draft', 'urls', 'list', 'agents', 'form'], () => views.get(current)?.());
watchAddress(showView);
catchDrops();
showView();
