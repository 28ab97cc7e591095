/** @import { URLInput } from './api.js' */
/** @import { List, Work } from './work.js' */
import { ListGone, call } from './api.js';
import { element, failure, find, onClick } from './dom.js';
import { acceptFile } from './files.js';
import { keepWhenTypedOver } from './undo.js';

const maxListBytes = 128 * 2 ** 20; // as on the server
const listOptions = /** @type {const} */ (['column', 'sheet', 'weight']);

/** @param {typeof listOptions[number]} name */
const optionField = name => find(`#list-${name}`, HTMLInputElement);

/** The URLs to test: those typed, and a dropped list. */
export class Inputs {
  #notes = find('#list-notes', HTMLElement);
  #work;
  /** @type {{list: List, id: Promise<string>} | null} The server keeps the list, so that a key need not send it again. */
  #sent = null;

  /** @param {Work} work */
  constructor(work) {
    this.#work = work;
    const box = find('#urls', HTMLTextAreaElement);
    const column = find('#urls-column', HTMLSelectElement);
    keepWhenTypedOver(work, 'urls', box);
    for (const field of [box, column]) field.addEventListener('input', () => work.edit({ urls: { text: box.value, column: column.value, example: false } }));
    work.watch(['urls'], () => {
      const { urls } = work.parts;
      if (box.value !== urls.text) box.value = urls.text;
      column.value = urls.column;
      find('#urls-reading', HTMLElement).hidden = !/[\t,;|]/.test(urls.text);
    });

    const form = find('#list-form', HTMLFormElement);
    acceptFile({ button: '#open-list', input: '#list-file', zone: '#test-panel' }, file => this.openList(file));
    form.addEventListener('submit', event => {
      event.preventDefault();
      const { list } = work.parts;
      if (list) work.edit({ list: { ...list, ...Object.fromEntries(listOptions.map(name => [name, optionField(name).value])) } });
    });
    onClick(form, '#remove-list', () => {
      work.replace('removing the list', { list: null });
      box.focus();
    });
    work.watch(['list'], () => {
      const { list } = work.parts;
      find('#list', HTMLElement).hidden = !list;
      for (const name of listOptions) optionField(name).value = list?.[name] ?? '';
    });
  }

  /** @param {File} file */
  async openList(file) {
    try {
      if (file.size > maxListBytes) throw new Error(`${file.name} is more than the page takes (128 MiB). The command line takes more.`);
      const content = new Blob([await file.arrayBuffer()]); // a copy, since the file may change on disk
      const list = { name: file.name, id: crypto.randomUUID(), content, column: '', sheet: '', weight: '' };
      // The examples must not count among the user's own URLs.
      const examples = this.#work.parts.urls.example ? { urls: { text: '', column: '', example: false } } : {};
      this.#work.replace('opening a list', { list, ...examples });
    } catch (error) {
      find('#list', HTMLElement).hidden = false;
      this.#notes.replaceChildren(failure(error));
    }
  }

  /**
   * Asks the server something about the URLs. It is sent the list first, unless it still holds it.
   * @template T
   * @param {(urls: URLInput) => Promise<T>} ask
   */
  async withURLs(ask) {
    const attempt = async () => {
      const list = await this.#listID();
      return ask({ urls: this.#work.parts.urls.text, column: this.#work.parts.urls.column, list });
    };
    return attempt().catch(error => {
      if (!(error instanceof ListGone)) throw error;
      this.#sent = null;
      return attempt();
    });
  }

  async #listID() {
    const { list } = this.#work.parts;
    if (!list) return '';
    if (this.#sent?.list !== list) this.#sent = { list, id: this.#send(list) };
    return this.#sent.id;
  }

  /** @param {List} list */
  async #send(list) {
    const { name, column, sheet, weight } = list;
    /** @param {HTMLElement} note */
    const say = note => this.#work.parts.list === list && this.#notes.replaceChildren(note);
    say(element('p', 'notice none', `Reading ${name}…`));
    try {
      const { id, notes } = await call('list', list.content, { query: { name, column, sheet, weight } });
      say(element('p', 'small', element('b', '', name), ` ${notes.join(' ')}`));
      return id;
    } catch (error) {
      say(element('p', 'small', element('b', '', name), ' could not be read.'));
      if (this.#sent?.list === list) this.#sent = null;
      throw error;
    }
  }
}
