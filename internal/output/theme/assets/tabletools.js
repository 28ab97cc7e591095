// The controls above a table: search, filters and the choice of columns.

/** @import { Column, Filter, Test } from './query.js' */
/** @import { View } from './table.js' */
import { button, element } from './dom.js';
import { isShown } from './query.js';

/** @type {Record<Test, string>} */
const testNames = { is: 'is', not: 'is not', has: 'contains', lacks: 'does not contain', starts: 'starts with', min: 'is at least', max: 'is at most' };
/** @type {Record<Column['kind'], Test[]>} */
const testsByKind = {
  text: ['has', 'lacks', 'is', 'not', 'starts'], url: ['starts', 'has', 'lacks', 'is', 'not'], number: ['min', 'max', 'is', 'not'], choice: ['is', 'not'],
};

/**
 * Filters as the address holds them: "status:is:404".
 * @param {Filter} filter
 */
export const writeFilter = ({ column, test, value }) => `${encodeURIComponent(column)}:${test}:${value}`;

/**
 * @param {string} text
 * @returns {Filter[]} The filter, or none if the text is not one.
 */
export function readFilter(text) {
  const [column, test, ...value] = text.split(':');
  if (!Object.hasOwn(testNames, test)) return [];
  return [{ column: new URLSearchParams(`c=${column}`).get('c') ?? '', test: /** @type {Test} */ (test), value: value.join(':') }];
}

export class TableTools {
  #search = Object.assign(element('input', 'grow'), { type: 'search', placeholder: 'Search', ariaLabel: 'Search the rows' });
  #field = Object.assign(element('select', ''), { name: 'field', ariaLabel: 'Field' });
  #test = Object.assign(element('select', ''), { name: 'test', ariaLabel: 'Test' });
  #text = Object.assign(element('input', 'grow'), { name: 'value', ariaLabel: 'Value', step: 'any' });
  #choice = Object.assign(element('select', ''), { name: 'choice', ariaLabel: 'Value' });
  #form = element('form', 'row', this.#field, this.#test, this.#text, this.#choice, element('button', '', 'Add the filter'));
  #chooser = element('div', 'row chooser');
  #chips = element('div', 'row filters');
  /** @type {Column[]} */
  #columns = [];
  #view;
  #change;

  /**
   * @param {() => View} view
   * @param {(change: Partial<View>, replace?: boolean) => void} change
   * @param {HTMLElement} download
   */
  constructor(view, change, download) {
    this.#view = view;
    this.#change = change;
    const openers = [this.#opener('filter', 'Filter', this.#form), this.#opener('columns', 'Columns', this.#chooser)];
    this.root = element('div', 'table-tools stack', element('div', 'row screen-only', this.#search, ...openers, download), this.#form, this.#chooser, this.#chips);
    // One search is one step for Back, however many keys it took.
    this.#search.addEventListener('input', () => change({ search: this.#search.value }, view().search !== ''));
    this.#field.addEventListener('change', () => this.#offerTests());
    this.#form.addEventListener('submit', event => {
      event.preventDefault();
      const value = this.#text.hidden ? this.#choice.value : this.#text.value.trim();
      change({ filters: [...view().filters, ...readFilter(`${encodeURIComponent(this.#field.value)}:${this.#test.value}:${value}`)] });
      this.#text.value = '';
    });
  }

  /** @param {Column[]} columns */
  show(columns = this.#columns) {
    const view = this.#view();
    if (this.#search.value !== view.search) this.#search.value = view.search;
    if (JSON.stringify(columns) !== JSON.stringify(this.#columns)) this.#offer(columns);
    for (const box of this.#chooser.querySelectorAll('input')) box.checked = columns.some(column => column.key === box.value && isShown(column, view.toggled));
    this.#chips.replaceChildren(...view.filters.flatMap(filter => {
      const column = columns.find(({ key }) => key === filter.column);
      if (!column && filter.column !== 'set') return []; // sources ignore it too
      const chip = button('chip', column ? `${column.name} ${testNames[filter.test]} ${filter.value || 'empty'}` : filter.value, () => {
        this.#change({ filters: view.filters.filter(other => other !== filter) });
        this.#search.focus();
      });
      return Object.assign(chip, { title: 'Remove the filter' });
    }));
  }

  /** @type {(name: string, label: string, panel: HTMLElement) => HTMLElement} */
  #opener(name, label, panel) {
    panel.hidden = true;
    panel.classList.add('screen-only');
    const opener = button('', label, () => {
      panel.hidden = !panel.hidden;
      opener.ariaExpanded = String(!panel.hidden);
      panel.querySelector('select')?.focus();
    });
    return Object.assign(opener, { name, ariaExpanded: 'false' });
  }

  /** @param {Column[]} columns */
  #offer(columns) {
    this.#columns = columns;
    this.#field.replaceChildren(...columns.map(column => new Option(column.name, column.key)));
    this.#offerTests();
    this.#chooser.replaceChildren(...columns.slice(1).filter(column => !column.partOf).map(({ key, name }) => {
      const box = Object.assign(element('input', ''), { type: 'checkbox', value: key });
      box.addEventListener('change', () => {
        const { toggled, page } = this.#view();
        this.#change({ page, toggled: toggled.includes(key) ? toggled.filter(other => other !== key) : [...toggled, key] });
      });
      return element('label', 'small', box, ` ${name}`);
    }));
  }

  #offerTests() {
    const { kind = 'text', choices = [] } = this.#columns[this.#field.selectedIndex] ?? {};
    this.#test.replaceChildren(...testsByKind[kind].map(test => new Option(testNames[test], test)));
    this.#choice.replaceChildren(...choices.map(choice => new Option(choice.value)));
    this.#choice.hidden = kind !== 'choice';
    Object.assign(this.#text, { hidden: kind === 'choice', type: kind === 'number' ? 'number' : 'text', placeholder: kind === 'url' ? '/section/' : '' });
  }
}
