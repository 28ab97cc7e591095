// The server's answers. Fields that hold HTML were escaped by its templates.

/** @import { Page, Query } from '../../report/assets/report.js' */
import { element, find } from './dom.js';

/**
 * @typedef {{name: string, text: string, crlf: boolean, origin: string, example: boolean, notes: string[] | null}} RobotsDocument
 * @typedef {{urls: string, list: string}} URLInput
 * @typedef {{line: number, kind: string}} Light
 * @typedef {{line: number, severity: string, message: string}} Mark
 * @typedef {{allow: boolean, kind: string, value: string}} Rule
 * @typedef {{agents: string, rules: Rule[], crawlDelay: string, alone: boolean}} Group
 * @typedef {{comment: string, groups: Group[], sitemaps: string[] | null}} Form
 * @typedef {{name: string, summary: string, form: Form}} Preset
 * @typedef {{text: string, problem: boolean}} Note
 * @typedef {{origin: string, agents: string[], search: string, only: string, offset: number, row: number, agent: number}} Test
 *
 * @typedef {object} Calls Each call's request and answer.
 * @property {[{}, {document: RobotsDocument, urls: string, agents: string[], presets: Preset[]}]} start
 * @property {[Blob, RobotsDocument]} open
 * @property {[{site: string}, RobotsDocument]} fetch
 * @property {[Blob, {id: string, notes: string[]}]} list
 * @property {[URLInput & Test, {grid: string, explanation: string, lights: Light[] | null}]} test
 * @property {[{robots: string, thorough: boolean}, {html: string, marks: Mark[] | null}]} lint
 * @property {[URLInput & {form: Form}, {text: string, groups: (Note & {named: boolean, rules: Note[]})[], sitemaps: Note[], problems: number}]} build
 * @property {[URLInput & {original: string, robots: string, agents: string[]}, string]} review
 * @property {[{agent: string, draft: string | null, reload: boolean, newest: boolean}, {id: string, html: string, replacing: boolean}]} crawl
 * @property {[Query & {id: string}, Page]} rows
 */

/**
 * @template {keyof Calls} K
 * @param {K} name
 * @param {Calls[K][0]} request
 * @param {{query?: Record<string, string>, robots?: Blob[]}} more A robots.txt follows the JSON as it is.
 * @returns {Promise<Calls[K][1]>}
 */
export async function call(name, request, { query = {}, robots } = {}) {
  const banner = find('#offline', HTMLElement);
  const body = request instanceof Blob ? request : robots ? new Blob([JSON.stringify(request), ...robots]) : JSON.stringify(request);
  const response = await fetch(`/api/${name}?${new URLSearchParams(query)}`, { method: 'POST', body }).catch(() => null);
  if (!response && request instanceof Blob) throw new Error('The file could not be sent. It may be too large, or have changed since it was chosen.');
  banner.hidden = response !== null;
  if (!response) {
    banner.textContent = 'crawlvet serve does not answer. Your text is still here: start it again and go on.';
    throw new Error('There is no answer from the server.');
  }
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/**
 * Returns a function that runs work, never twice at once, and once more if it
 * was called meanwhile. So typing needs no delay, and the last answer is current.
 * @param {() => Promise<void>} work
 * @param {(notice: HTMLElement) => void} fail
 */
export function latest(work, fail) {
  let running = false;
  let wanted = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted) {
      wanted = false;
      await work().catch(error => fail(failure(error)));
    }
    running = false;
  };
}

/** @param {unknown} error */
export function failure(error) {
  return element('p', 'notice error', error instanceof Error ? error.message : String(error));
}
