// Draws the report's tables, from the file's own data or from the server.
// It imports nothing, since a report holds it inline.

/**
 * @typedef {{name: string, kind: 'text' | 'word' | 'url' | 'number' | 'badge' | 'count', under: boolean, tones?: {value: string, class: string}[]}} Column
 * @typedef {{columns: Column[], base: string}} Layout
 * @typedef {{table: string, set: number, sort: number, descending: boolean, search: string, offset: number, limit: number}} Query
 * @typedef {{layout: Layout, rows: string[][], matching: number, leftOut?: number}} Page
 * @typedef {(query: Query) => Page | Promise<Page>} Source
 * @typedef {{size: number, layout: Layout, rows: string[][], sets: {size: number, gaps: number[]}[]}} Embedded
 */

const pageRows = 20;
const printedRows = 300;

/**
 * Finds an element that must exist.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} root
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`no ${type.name} at ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children Strings stay text.
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * Handles clicks on the buttons in root that fit a selector, now or later.
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {(button: HTMLButtonElement) => void} handle
 */
export function onClick(root, selector, handle) {
  root.addEventListener('click', event => {
    const button = event.target instanceof Element && event.target.closest(selector);
    if (button instanceof HTMLButtonElement) handle(button);
  });
}

/** @param {number} n */
const number = n => n.toLocaleString('en');

class Table {
  #root;
  #source;
  #search;
  #chosen;
  /** @type {Query} */
  #query;

  /**
   * @param {HTMLElement} root
   * @param {Source} source
   */
  constructor(root, source) {
    this.#root = root;
    this.#source = source;
    this.#search = find('input', HTMLInputElement, root);
    this.#chosen = find('.chosen', HTMLElement, root);
    this.#query = { table: root.dataset.name ?? '', set: -1, sort: -1, descending: false, search: '', offset: 0, limit: pageRows };

    let typing = 0;
    this.#search.addEventListener('input', () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.change({ search: this.#search.value }), 120);
    });
    onClick(root, '.chosen', () => this.choose(-1, ''));
    onClick(root, '[name=previous]', () => this.#turn(-pageRows));
    onClick(root, '[name=next]', () => this.#turn(pageRows));
    onClick(root, 'th button', button => {
      const sort = Number(button.value);
      this.change({ sort, descending: sort === this.#query.sort && !this.#query.descending });
    });
    this.change({});
  }

  /**
   * Narrows the table to a set of its rows, and goes there.
   * @param {number} set
   * @param {string} label
   */
  choose(set, label) {
    this.#chosen.textContent = label;
    this.#chosen.hidden = set < 0;
    this.#search.value = '';
    this.change({ set, search: '' });
    this.#root.tabIndex = -1;
    this.#root.focus({ preventScroll: true });
    this.#root.scrollIntoView();
  }

  /** @param {Partial<Query>} changes Any but an offset leads back to the first page. */
  change(changes) {
    const query = this.#query = { ...this.#query, offset: 0, ...changes };
    const page = this.#source(query);
    // Printing cannot wait for a promise.
    if (!(page instanceof Promise)) return this.#draw(page);
    page.then(
      answer => query === this.#query && this.#draw(answer),
      error => find('.place', Element, this.#root).replaceChildren(element('span', 'toned error', error.message)));
  }

  /** @param {number} rows */
  #turn(rows) {
    this.change({ offset: Math.max(0, this.#query.offset + rows) });
    if (this.#root.getBoundingClientRect().top < 0) this.#root.scrollIntoView();
  }

  /** @param {Page} page */
  #draw({ layout, rows, matching, leftOut }) {
    const { offset, sort, descending } = this.#query;
    const head = find('thead', HTMLTableSectionElement, this.#root);
    if (head.rows.length === 0) {
      head.append(element('tr', '', ...layout.columns.flatMap((column, i) => column.under ? [] :
        element('th', column.kind === 'number' || column.kind === 'count' ? column.kind : '',
          Object.assign(element('button', 'plain', column.name), { value: String(i), title: 'Sort' })))));
    }
    for (const cell of head.querySelectorAll('th')) {
      cell.ariaSort = cell.querySelector('button')?.value !== String(sort) ? null : descending ? 'descending' : 'ascending';
    }
    find('tbody', Element, this.#root).replaceChildren(...rows.map(row => drawRow(row, layout)));
    const end = offset + rows.length;
    find('.place', Element, this.#root).textContent =
      (rows.length ? `Rows ${number(offset + 1)}–${number(end)} of ${number(matching)}.` : 'No row fits.') +
      (leftOut ? ` This file leaves out ${number(leftOut)} more, so that it opens quickly; crawlvet export lists them all.` : '');
    find('[name=previous]', HTMLButtonElement, this.#root).disabled = offset === 0;
    find('[name=next]', HTMLButtonElement, this.#root).disabled = end >= matching;
  }
}

/**
 * @param {string[]} values
 * @param {Layout} layout
 */
function drawRow(values, { columns, base }) {
  const row = element('tr', '');
  columns.forEach((column, i) => {
    const value = values[i];
    if (column.under) {
      if (value) row.lastElementChild?.append(element('div', '', value));
      return;
    }
    const cell = row.appendChild(element('td', column.kind === 'url' ? 'address' : column.kind === 'badge' ? 'status' : column.kind));
    cell.dataset.column = column.name;
    const href = value.startsWith('/') ? base + value : value;
    if (!value) return;
    if (column.kind === 'url' && /^https?:\/\//.test(href)) {
      cell.append(Object.assign(element('a', 'url', value), { href, target: '_blank', rel: 'noreferrer' }));
    } else if (column.kind === 'badge') {
      cell.append(element('span', `badge ${column.tones?.find(tone => tone.value === value)?.class}`, value));
    } else if (column.kind === 'count') {
      const [count, set] = value.split(' ');
      const button = cell.appendChild(element('button', 'plain link', number(Number(count))));
      Object.assign(button.dataset, { table: 'urls', set, label: `${values[1]} at ${values[2]}` });
    } else {
      cell.append(column.kind === 'number' ? number(Number(value)) : value);
    }
  });
  return row;
}

/**
 * Opens or closes a folder of the tree.
 * @param {HTMLButtonElement} button
 */
function toggleFolder(button) {
  const open = button.ariaExpanded !== 'true';
  button.ariaExpanded = String(open);
  const folder = button.closest('tr');
  const level = Number(folder?.dataset.level);
  for (let row = folder?.nextElementSibling; row instanceof HTMLElement && Number(row.dataset.level) > level; row = row.nextElementSibling) {
    row.hidden = !open || Number(row.dataset.level) > level + 1;
    row.querySelector('[aria-expanded]')?.setAttribute('aria-expanded', 'false');
  }
}

/**
 * Brings a report's body to life.
 * @param {HTMLElement} report
 * @param {Source} source
 */
export function mountReport(report, source) {
  const roots = [...report.querySelectorAll('.data')].filter(root => root instanceof HTMLElement);
  const tables = new Map(roots.map(root => [root.dataset.name, new Table(root, source)]));
  onClick(report, '[data-set]', ({ dataset }) => tables.get(dataset.table)?.choose(Number(dataset.set), dataset.label ?? ''));
  onClick(report, '[aria-expanded]', toggleFolder);
  return tables;
}

/**
 * Answers queries from a table's data in this file, as the server does from the crawl.
 * @param {Embedded} data
 * @returns {(query: Query) => Page}
 */
function embeddedSource({ size, layout, rows, sets }) {
  const { columns, base } = layout;
  /** @type {string[]} */
  const texts = [];
  /** @param {number} row */
  const textOf = row => texts[row] ??= rows[row].filter((_, i) => columns[i].kind !== 'count').join(' ').toLowerCase();
  let last = { key: '', matching: [0] };

  /** @param {Query} query */
  function match({ set, search, sort, descending }) {
    let at = 0;
    const words = search.toLowerCase().split(/\s+/).filter(Boolean).map(word => word.startsWith(`${base}/`) ? word.slice(base.length) : word);
    const matching = (set < 0 ? [...rows.keys()] : sets[set].gaps.map(gap => at += gap))
      .filter(row => words.every(word => textOf(row).includes(word)));
    if (sort < 0) return matching;
    const { kind, tones } = columns[sort];
    const keys = rows.map(({ [sort]: value }) => !value ? null :
      tones ? tones.findIndex(tone => tone.value === value) : kind === 'number' || kind === 'count' ? parseInt(value, 10) : value);
    return matching.sort((a, b) => {
      const [x, y] = [keys[a], keys[b]];
      return x === y ? 0 : x === null ? 1 : y === null ? -1 : (x < y) === descending ? 1 : -1;
    });
  }

  return query => {
    const key = JSON.stringify([query.set, query.search, query.sort, query.descending]);
    if (key !== last.key) last = { key, matching: match(query) };
    const set = sets[query.set];
    return {
      layout,
      rows: last.matching.slice(query.offset, query.offset + query.limit).map(row => rows[row]),
      matching: last.matching.length,
      leftOut: set ? set.size - set.gaps.length : size - rows.length,
    };
  };
}

if (document.querySelector('#urls-data')) {
  const [findings, urls] = ['findings', 'urls'].map(name => embeddedSource(JSON.parse(find(`#${name}-data`, Element).textContent ?? '')));
  const tables = mountReport(find('.report', HTMLElement), query => query.table === 'urls' ? urls(query) : findings(query));
  addEventListener('beforeprint', () => tables.get('findings')?.change({ limit: printedRows }));
  addEventListener('afterprint', () => tables.get('findings')?.change({ limit: pageRows }));
}
