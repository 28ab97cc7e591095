// What can be done with a finding: ignore it in the project, or try the rule that it advises.

/** @import { Finding } from '../../output/report/assets/report.js' */
/** @import { Work } from './work.js' */
import { panelChange } from '../../output/report/assets/links.js';
import { changeAddress, readAddress } from '../../output/theme/assets/address.js';
import { call } from './api.js';
import { chosenCrawl, findingButtons } from './crawl.js';
import { button, element, failure, find } from './dom.js';
import { openedCrawl } from './opened.js';

/**
 * A finding about one URL is ignored at that URL alone, so that the next broken link is still seen.
 * @param {Finding} finding
 */
function patternOf({ url, urls }) {
  return urls === '1' ? `${url.replace(/^\w+:\/\/[^/]*/, '')}$` : '';
}

/**
 * @param {Work} work
 * @param {() => void} ignored Called when the project has changed.
 */
export function setUpFindings(work, ignored) {
  const dialog = find('#ignore', HTMLDialogElement);
  const pattern = find('#ignore-pattern', HTMLInputElement);
  const reason = find('#ignore-reason', HTMLInputElement);
  const note = find('#ignore-note', HTMLElement);
  let code = '';
  let askedAbout = '';

  /** @param {Finding} finding */
  function askWhy(finding) {
    if (finding.code !== code) reason.value = '';
    if (finding.finding !== askedAbout) pattern.value = patternOf(finding);
    askedAbout = finding.finding;
    find('#ignore-code', HTMLElement).textContent = code = finding.code;
    note.replaceChildren();
    dialog.showModal();
  }
  find('#ignore-cancel', HTMLElement).addEventListener('click', () => dialog.close());
  find('form', HTMLFormElement, dialog).addEventListener('submit', async event => {
    event.preventDefault();
    const finding = [code, pattern.value.trim()].filter(Boolean).join('=');
    try {
      await call('ignore', { ...openedCrawl(), finding, reason: reason.value });
    } catch (error) {
      return note.replaceChildren(failure(error));
    }
    code = askedAbout = '';
    dialog.close();
    changeAddress(panelChange());
    ignored();
  });

  /** @param {Finding} finding */
  async function tryRule({ url, fix }) {
    const { document, text } = await call('rule', { ...chosenCrawl(), agent: readAddress().parameters.get('agent') ?? '', url, fix });
    const { urls } = work.parts;
    work.edit({ offered: document });
    work.replace('trying a finding’s rule', { draft: { source: document, original: document, text }, urls: urls.example ? { ...urls, text: `${url}\n`, example: false } : urls });
    changeAddress({ place: 'tester', ...panelChange() });
    find('#try-draft', HTMLElement).focus();
  }

  findingButtons.push(finding => {
    const problem = element('div', '');
    const hasRule = ['crawl-waste', 'trap'].includes(finding.code) && finding.fix.includes('Disallow: ');
    const tryIt = button('try-rule', 'Try its rule in the Tester', () => tryRule(finding).catch(error => problem.replaceChildren(failure(error))));
    return [button('ignore', 'Ignore…', () => askWhy(finding)), ...hasRule ? [tryIt, problem] : []];
  });
}
