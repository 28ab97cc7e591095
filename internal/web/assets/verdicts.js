/** @import { Editor } from './editor.js' */
/** @import { Inputs } from './inputs.js' */
import { call, latest } from './api.js';
import { element, find, onClick } from './dom.js';

/**
 * Gives shown the children of wanted, replacing only the rows that differ. That
 * keeps the scroll, and spares the layout of a table in which one verdict flipped.
 * @param {Element} shown
 * @param {Element} wanted
 */
function patch(shown, wanted) {
  const [before, after] = [[...shown.children], [...wanted.children]];
  if (before.length !== after.length) return shown.replaceChildren(...after);
  before.forEach((child, i) => {
    if (child.isEqualNode(after[i])) return;
    if (child.matches('.scroll, table, tbody') && child.cloneNode().isEqualNode(after[i].cloneNode())) patch(child, after[i]);
    else child.replaceWith(after[i]);
  });
}

/** The grid of URLs against agents, and the explanation of one cell. */
export class Verdicts {
  #grid = find('#grid', HTMLElement);
  #explanation = find('#explanation', HTMLElement);
  #search = find('#search', HTMLInputElement);
  #only = find('#only', HTMLSelectElement);
  #place = { offset: 0, row: 0, agent: 0 };
  // The editor scrolls to the deciding line when a cell is picked, never under the typist.
  #picked = false;
  #shown = { grid: '', explanation: '' };
  #inputs;

  /**
   * @param {Editor} editor The one whose text is tested. It may be replaced.
   * @param {Inputs} inputs
   */
  constructor(editor, inputs) {
    this.editor = editor;
    this.#inputs = inputs;
    this.update = latest(() => this.#ask(), notice => {
      this.#shown = { grid: '', explanation: '' };
      this.#grid.replaceChildren(notice);
      this.#explanation.replaceChildren();
      this.editor.light([]);
    });
    for (const filter of [this.#search, this.#only]) filter.addEventListener('input', () => this.#turnTo(0));
    onClick(this.#grid, '[data-offset]', button => this.#turnTo(Number(button.dataset.offset)));
    onClick(this.#grid, '.cell', cell => this.#pick(cell));
    onClick(this.#explanation, '[data-line]', button => this.editor.goTo(Number(button.dataset.line)));
    this.#grid.addEventListener('keydown', event => this.#move(event));
  }

  async #ask() {
    const { editor } = this;
    const place = this.#place;
    const answer = await call('test', {
      ...this.#inputs.urls, ...place, agents: this.#inputs.agents,
      origin: editor.origin, search: this.#search.value, only: this.#only.value,
    }, { robots: editor.pieces });
    if (place !== this.#place) return; // it would move the selection back
    if (answer.grid !== this.#shown.grid) this.#showGrid(answer.grid);
    if (answer.explanation !== this.#shown.explanation) this.#explanation.innerHTML = answer.explanation;
    this.#shown = answer;
    if (this.#picked && answer.lights) editor.reveal(answer.lights[0].line);
    this.#picked = false;
    editor.light(answer.lights ?? []);
  }

  /** @param {string} html */
  #showGrid(html) {
    const focused = this.#grid.querySelector('button:focus');
    patch(this.#grid, Object.assign(element('div', ''), { innerHTML: html }));
    if (focused instanceof HTMLButtonElement && !focused.isConnected) {
      const next = this.#grid.querySelector(`[name="${focused.name}"]:enabled`) ?? this.#grid.querySelector('[aria-current]');
      if (next instanceof HTMLElement) next.focus();
    }
  }

  /** @param {number} offset */
  #turnTo(offset) {
    this.#place = { ...this.#place, offset };
    this.#grid.querySelector('.scroll')?.scrollTo({ top: 0 });
    this.update();
  }

  /** @param {HTMLButtonElement} cell */
  #pick(cell) {
    this.#place = { ...this.#place, row: Number(cell.dataset.row), agent: Number(cell.dataset.agent) };
    this.#picked = true;
    this.update();
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const from = event.target instanceof HTMLElement && event.target.closest('td');
    const row = from && from.closest('tr');
    if (!from || !row) return;
    const to = {
      ArrowLeft: from.previousElementSibling,
      ArrowRight: from.nextElementSibling,
      ArrowUp: row.previousElementSibling?.children[from.cellIndex],
      ArrowDown: row.nextElementSibling?.children[from.cellIndex],
    }[event.key]?.querySelector('button');
    if (!to) return;
    event.preventDefault();
    to.focus();
    this.#pick(to);
  }
}
