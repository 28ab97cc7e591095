/** @import { RobotsDocument } from './api.js' */
/** @import { Inputs } from './inputs.js' */
/** @import { Work } from './work.js' */
import { call } from './api.js';
import { button, element, failure, find } from './dom.js';
import { Editor } from './editor.js';
import { acceptFile } from './files.js';
import { keepWhenTypedOver } from './undo.js';

/** @param {RobotsDocument} source */
export const draftOf = source => ({ source, text: source.text, original: source });

/**
 * A text that came from no file and no site.
 * @type {(name: string, text: string) => RobotsDocument}
 */
export const documentOf = (name, text) => ({ name, text, crlf: false, origin: '', example: false, notes: null, fetch: null, warning: '' });

/** The text that is being edited, and the ways to load another. */
export class Tester {
  editor = new Editor('robots');
  #loadingNote = find('#loading-note', HTMLElement);
  #loads = 0;
  #work;

  /**
   * @param {Work} work
   * @param {Inputs} inputs
   */
  constructor(work, inputs) {
    this.#work = work;
    const { area } = this.editor;
    keepWhenTypedOver(work, 'draft', area);
    let pastesOverAll = false;
    area.addEventListener('beforeinput', event => {
      pastesOverAll = event.inputType === 'insertFromPaste' && area.selectionEnd - area.selectionStart === area.textLength;
    });
    this.editor.onInput = () => {
      const { draft } = work.parts;
      const { text } = this.editor;
      // A file pasted in place of the example is the user's original.
      work.edit({ draft: pastesOverAll && draft.original.example ? draftOf(documentOf('Pasted text', text)) : { ...draft, text } });
      pastesOverAll = false;
    };
    work.watch(['draft', 'offered'], () => this.#show());

    acceptFile({ button: '#open-robots', input: '#robots-file', zone: '#robots-card' }, file => this.#load('opening a file', async () => {
      const { document, kind } = await call('open', file, { query: { name: file.name } });
      if (kind === 'list') await inputs.openList(file);
      return document;
    }));
    find('#fetch-form', HTMLFormElement).addEventListener('submit', event => {
      event.preventDefault();
      this.#load('Fetch', () => call('fetch', { site: find('#site', HTMLInputElement).value }));
    });
  }

  /**
   * Takes up the file that the server starts with, if that is not the one that it last offered.
   * If only its content is new, the user's own text stays, and is reviewed against that.
   * @param {RobotsDocument} offered
   * @param {boolean} inPassing The file is of a crawl that was only opened, so it replaces none of the user's work.
   */
  offer(offered, inPassing = false) {
    const { draft, offered: before } = this.#work.parts;
    const isNew = offered.name !== before.name || offered.text !== before.text;
    this.#work.edit({ offered });
    if (!isNew || offered.example) return;
    const isOwn = draft.text !== draft.source.text || !draft.source.example && draft.source.name !== before.name;
    if (offered.name !== before.name && !(inPassing && isOwn) || draft.text === before.text) {
      this.#work.replace('loading the server’s file', { draft: draftOf(offered) });
    } else if (draft.original.name === offered.name) {
      this.#work.edit({ draft: { ...draft, original: offered } });
    }
  }

  #show() {
    const { draft: { source, text }, offered } = this.#work.parts;
    const edited = text !== source.text;
    const outdated = source.name === offered.name && source.text !== offered.text && !offered.example;
    const notes = [source.warning, ...edited ? [] : source.notes ?? []].filter(Boolean).map(note => element('p', 'notice warn', note));
    /** @param {string} label */
    const load = label => button('plain link', label, () => this.#work.replace('loading the server’s file', { draft: draftOf(offered) }));
    if (outdated) notes.push(element('p', 'notice warn', 'This text began as an older copy: the robots.txt has changed since. ', load('Load the new one')));
    else if (source.name !== offered.name && !offered.example) notes.push(element('p', 'muted small', `The server has another text: ${offered.name}. `, load('Load it')));
    this.#loadingNote.replaceChildren();
    find('#document-notes', HTMLElement).replaceChildren(...notes);
    find('#document-name', HTMLElement).textContent = source.name + (edited ? ', edited' : '');
    Object.assign(this.editor, { crlf: source.crlf, origin: source.origin, fetch: edited ? null : source.fetch });
    this.editor.text = text;
  }

  /**
   * @param {string} action
   * @param {() => Promise<RobotsDocument | null>} read
   */
  async #load(action, read) {
    const turn = ++this.#loads;
    this.#loadingNote.replaceChildren(element('p', 'notice none', 'Loading…'));
    const loaded = await read().catch(failure);
    if (turn !== this.#loads) return; // a later load took over
    if (loaded instanceof HTMLElement) {
      loaded.append(element('b', '', ' The text and verdicts on this page are not from there.'));
      this.#loadingNote.replaceChildren(loaded);
    } else if (loaded) {
      this.#loadingNote.replaceChildren();
      this.#work.replace(action, { draft: draftOf(loaded) });
    } else {
      this.#loadingNote.replaceChildren(element('p', 'notice info', 'That file is a list, so it was taken as the URLs to test.'));
    }
  }
}
