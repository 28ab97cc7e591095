/** @import { Page as ReportPage, Query as ReportQuery } from '../../output/report/assets/report.js' */
/** @import { Tester } from './tester.js' */
import { mountReport } from '../../output/report/assets/report.js';
import { changeAddress, readAddress, watchAddress } from '../../output/theme/assets/address.js';
import { call, latest } from './api.js';
import { find } from './dom.js';

/**
 * @typedef {{db: string, name: string, run: string}} CrawlChoice
 * @typedef {{code: string, severity: string, url: string, evidence: string, fix: string, line: string}} Finding
 * @typedef {object} CrawlCalls
 * @property {[CrawlChoice & {agent: string, draft: string | null, reread: '' | 'never' | 'always'}, {id: string, html: string, replacing: boolean}]} crawl
 * @property {[ReportQuery & {id: string}, ReportPage]} rows
 */

/**
 * Each makes the buttons that it has for a finding, which stand in that finding's panel.
 * @type {((finding: Finding) => Node[])[]}
 */
export const findingButtons = [];

/** @param {string} name */
const parameter = name => readAddress().parameters.get(name) ?? '';

/** @returns {CrawlChoice} The crawl that the address names. */
export const chosenCrawl = () => ({ db: parameter('db'), name: parameter('name'), run: parameter('run') });

/**
 * Sets up the Crawl view, and returns the function that brings it up to date.
 * @param {Tester} tester
 */
export function setUpCrawl(tester) {
  const form = find('#crawl-form', HTMLFormElement);
  const agent = find('#crawl-agent', HTMLInputElement);
  const draft = find('#crawl-draft', HTMLInputElement);
  const newest = find('#crawl-newest', HTMLInputElement);
  const result = find('#crawl', HTMLElement);
  const chosen = () => JSON.stringify([chosenCrawl(), parameter('agent'), parameter('draft')]);
  let shown = { id: '', choice: '' };
  let reload = false;

  const update = latest(async () => {
    const choice = chosen();
    agent.value = parameter('agent');
    draft.checked = parameter('draft') !== '';
    newest.checked = parameter('run') === 'newest';
    const asking = call('crawl', { ...chosenCrawl(), agent: agent.value, draft: draft.checked ? tester.editor.file : null, reread: reload ? 'always' : '' });
    shown = { id: '', choice };
    reload = false;
    result.ariaBusy = 'true';
    const { id, html, replacing } = await asking.finally(() => { result.ariaBusy = 'false'; });
    shown.id = id;
    result.innerHTML = html;
    mountReport(find('.report', HTMLElement, result), query => call('rows', { ...query, id }));
    find('#crawl-download', HTMLAnchorElement).href = `/report/${id}`;
    find('#crawl-replacing', HTMLElement).hidden = !replacing && !newest.checked;
  }, notice => result.replaceChildren(notice));

  watchAddress(() => result.checkVisibility() && shown.choice !== chosen() && update());
  const chooseAgent = () => changeAddress({ parameters: { agent: [agent.value.trim()].filter(Boolean) } });
  agent.addEventListener('change', chooseAgent);
  draft.addEventListener('change', () => changeAddress({ parameters: { draft: draft.checked ? ['tester'] : [] } }));
  newest.addEventListener('change', () => changeAddress({ parameters: { run: newest.checked ? ['newest'] : [] } }));
  form.addEventListener('submit', event => {
    event.preventDefault();
    chooseAgent();
    reload = true;
    update();
  });
  find('#try-draft', HTMLElement).addEventListener('click', () => changeAddress({ place: 'crawl', parameters: { draft: ['tester'] } }));
  return update;
}
