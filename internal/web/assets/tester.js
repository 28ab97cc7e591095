/** @import { RobotsDocument } from './api.js' */
import { call, failure } from './api.js';
import { element, find } from './dom.js';
import { Editor } from './editor.js';
import { acceptFile } from './files.js';

/** The text that is being edited, where it came from, and the original that Review compares it with. */
export class Tester {
  editor = new Editor('robots');
  #notes = find('#document-notes', HTMLElement);
  #original;

  /**
   * @param {RobotsDocument} original
   * @param {string} text
   */
  constructor(original, text) {
    this.#original = original;
    this.#show(original, text);

    acceptFile({ button: '#open-robots', input: '#robots-file', zone: '#robots-card' },
      file => this.#load(call('open', file, { query: { name: file.name } })));
    find('#fetch-form', HTMLFormElement).addEventListener('submit', event => {
      event.preventDefault();
      this.#load(call('fetch', { site: find('#site', HTMLInputElement).value }));
    });
    // A file pasted in place of the example is the user's original.
    const { area } = this.editor;
    let replacesAll = false;
    area.addEventListener('beforeinput', event => {
      replacesAll = event.inputType === 'insertFromPaste' && area.selectionEnd - area.selectionStart === area.textLength;
    });
    area.addEventListener('input', () => {
      if (replacesAll && this.#original.example) this.original = { ...this.#original, name: 'Pasted text', text: area.value, example: false };
      replacesAll = false;
    });
  }

  get original() {
    return this.#original;
  }

  set original(original) {
    this.#original = original;
    find('#document-name', HTMLElement).textContent = original.name;
  }

  /**
   * Replaces the text. Edits that this would lose can be brought back.
   * @param {string} text
   */
  replace(text, original = this.#original) {
    const before = { original: this.#original, text: this.editor.text };
    this.#show(original, text);
    if (before.text === before.original.text || before.text === text) return;
    const undo = element('button', 'plain link', 'Bring it back');
    undo.addEventListener('click', () => {
      this.replace(before.text, before.original);
      this.editor.area.focus();
    });
    this.#notes.append(element('p', 'notice none', 'Your edited text was replaced. ', undo));
  }

  /**
   * @param {RobotsDocument} original
   * @param {string} text
   */
  #show(original, text) {
    this.original = original;
    this.#notes.replaceChildren(...(original.notes ?? []).map(note => element('p', 'notice warn', note)));
    Object.assign(this.editor, { crlf: original.crlf, origin: original.origin });
    this.editor.text = text;
    this.editor.area.setSelectionRange(0, 0);
    this.editor.area.scrollTo(0, 0);
  }

  /** @param {Promise<RobotsDocument>} loading */
  async #load(loading) {
    const waiting = element('p', 'notice none', 'Loading…');
    this.#notes.replaceChildren(waiting);
    const loaded = await loading.catch(failure);
    if (!waiting.isConnected) return; // a later load took over
    if (loaded instanceof HTMLElement) {
      loaded.append(element('b', '', ' The text and verdicts below are not from there.'));
      this.#notes.replaceChildren(loaded);
    } else {
      this.replace(loaded.text, loaded);
    }
  }
}
