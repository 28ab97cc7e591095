/** @import { Tester } from './tester.js' */
import { mountReport } from '../../output/report/assets/report.js';
import { call, latest } from './api.js';
import { find } from './dom.js';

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
  let shown = '';
  let reload = true;

  const update = latest(async () => {
    const request = { agent: agent.value, draft: draft.checked ? tester.editor.file : null, newest: newest.checked };
    const key = JSON.stringify(request);
    if (key === shown && !reload) return;
    const asking = call('crawl', { ...request, reload });
    shown = '';
    reload = false;
    result.ariaBusy = 'true';
    const { id, html, replacing } = await asking.finally(() => { result.ariaBusy = 'false'; });
    shown = key;
    result.innerHTML = html;
    mountReport(find('.report', HTMLElement, result), query => call('rows', { ...query, id }));
    find('#crawl-download', HTMLAnchorElement).href = `/report/${id}`;
    find('#crawl-replacing', HTMLElement).hidden = !replacing;
  }, notice => result.replaceChildren(notice));

  form.addEventListener('change', update);
  form.addEventListener('submit', event => {
    event.preventDefault();
    reload = true;
    update();
  });
  find('#try-draft', HTMLElement).addEventListener('click', () => {
    draft.checked = true;
    location.hash = 'crawl';
  });
  return update;
}
