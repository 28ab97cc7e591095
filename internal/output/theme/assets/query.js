// What a table asks of its source, and a source for rows that the page holds.
// The Go package "table" answers the same queries on a server.

/**
 * @typedef {object} Column
 * @property {string} key Names the column in the address.
 * @property {string} name
 * @property {'text' | 'url' | 'number' | 'choice'} kind
 * @property {{value: string, tone: string}[]} [choices] In their order of sorting.
 * @property {boolean} [hidden] Until the user chooses it.
 * @property {boolean} [summed] Its total stands under the table.
 * @property {string} [partOf] The key of the column in whose cell it is drawn.
 *
 * @typedef {'is' | 'not' | 'has' | 'lacks' | 'starts' | 'min' | 'max'} Test
 * @typedef {{column: string, test: Test, value: string}} Filter With the column "set", its value names some rows that the source knows.
 * @typedef {{search: string, filters: Filter[], toggled: string[], sort: string, descending: boolean, offset: number, limit: number}} Query A limit of 0 asks for all rows.
 * @typedef {{columns: Column[], rows: string[][]}} Rows A value that is not known is empty.
 * @typedef {Rows & {offset: number, matching: number, total: number, sums: Record<string, number>, note?: string}} Page The note says what the source lacks.
 */

/** @type {(column: Column, toggled: string[]) => boolean} Toggled are the keys of the columns that are shown or hidden against their default. */
export const isShown = (column, toggled) => !column.hidden !== toggled.includes(column.key);

/** @type {(limit: number, filters: Filter[]) => Query} */
export const firstRows = (limit, filters) => ({ search: '', filters, toggled: [], sort: '', descending: false, offset: 0, limit });

/** @type {(data: Rows, row: number) => Record<string, string>} Gives a row's values by their columns' keys. */
export const rowObject = ({ columns, rows }, row) => Object.fromEntries(columns.map((column, i) => [column.key, rows[row][i]]));

/**
 * Brings a URL, or a part of one, to the form in which it is compared.
 * @param {string} text
 */
function comparable(text) {
  if (!/[#%]/.test(text)) return text.toLowerCase();
  const bare = text.replace(/(.)#.*/s, '$1');
  try {
    return decodeURIComponent(bare).toLowerCase();
  } catch {
    return bare.toLowerCase();
  }
}

/** @type {(column: Column, text: string) => string} */
const folded = (column, text) => column.kind === 'url' ? comparable(text) : text.toLowerCase();

/**
 * A URL goes by three names: whole, without its scheme, and as a path.
 * @type {(column: Column, value: string) => string[]}
 */
const spellings = (column, value) => column.kind === 'url' ? [value, value.replace(/^https?:\/\//, ''), value.replace(/^https?:\/\/[^/]*/, '')] : [value];

/** @type {(column: Column, test: Test, wanted: string) => (value: string) => boolean} */
function tester(column, test, wanted) {
  if (test === 'min' || test === 'max') return value => value !== '' && wanted !== '' && (test === 'min' ? +value >= +wanted : +value <= +wanted);
  const sought = folded(column, wanted);
  if (test === 'has' || test === 'lacks') return value => folded(column, value).includes(sought) === (test === 'has');
  if (test === 'starts') return value => spellings(column, folded(column, value)).some(spelling => spelling.startsWith(sought));
  return value => spellings(column, folded(column, value)).includes(sought) === (test === 'is');
}

/** @type {(column: Column, value: string) => string | number} */
function sortKey(column, value) {
  if (column.kind === 'choice') return column.choices?.findIndex(choice => choice.value === value) ?? 0;
  return column.kind === 'number' ? Number(value) : value;
}

/**
 * Makes a table's source of rows that are all in the page.
 * @param {Rows} data
 * @param {(key: string) => string[][]} rowsOfSet
 * @returns {(query: Query) => Page}
 */
export function rowSource({ columns, rows }, rowsOfSet = () => []) {
  /** @param {string} key */
  const placeOf = key => columns.findIndex(column => column.key === key);

  /** @type {(at: number, test: Test, wanted: string) => (row: string[]) => boolean} */
  function rowTester(at, test, wanted) {
    const passes = tester(columns[at], test, wanted);
    return row => passes(row[at]);
  }

  /** @param {Query} query */
  function match({ search, filters, toggled, sort, descending }) {
    let matching = [...rows];
    for (const { column, test, value } of filters) {
      if (column === 'set') {
        const members = new Set(rowsOfSet(value));
        matching = matching.filter(row => members.has(row));
      } else if (placeOf(column) >= 0) {
        matching = matching.filter(rowTester(placeOf(column), test, value));
      }
    }
    const words = search.split(/\s+/).filter(Boolean);
    for (const word of words) {
      // A choice or a number must be given whole, or "lock" would find all that is blocked.
      const places = columns.flatMap((column, i) => isShown(column, toggled) ? rowTester(i, ['text', 'url'].includes(column.kind) ? 'has' : 'is', word) : []);
      matching = matching.filter(row => places.some(holds => holds(row)));
    }
    const at = placeOf(sort);
    if (at >= 0) {
      matching.sort((a, b) => {
        if (!a[at] || !b[at]) return Number(!a[at]) - Number(!b[at]); // what is not known goes last
        const [x, y] = [sortKey(columns[at], a[at]), sortKey(columns[at], b[at])];
        return x === y ? 0 : (x < y) === descending ? 1 : -1;
      });
    }
    const exact = new Set(words.length ? matching.filter(rowTester(0, 'is', search.trim())) : []);
    return [...exact, ...matching.filter(row => !exact.has(row))];
  }

  return query => {
    const matching = match(query);
    const limit = query.limit || matching.length || 1;
    const offset = Math.floor(Math.max(0, Math.min(query.offset, matching.length - 1)) / limit) * limit;
    const sums = columns.flatMap((column, i) => column.summed ? [[column.key, matching.reduce((sum, row) => sum + Number(row[i]), 0)]] : []);
    return { columns, rows: matching.slice(offset, offset + limit), offset, matching: matching.length, total: rows.length, sums: Object.fromEntries(sums) };
  };
}

/**
 * Writes rows as CSV in which no text can become a spreadsheet's formula.
 * @param {Rows} data
 */
export function toCSV({ columns, rows }) {
  /** @type {(value: string, isNumber: boolean) => string} */
  const cell = (value, isNumber) => {
    const text = !isNumber && /^\s*[=+\-@]/.test(value) ? `'${value}` : value;
    return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
  };
  const lines = [columns.map(column => cell(column.name, false)), ...rows.map(row => row.map((value, i) => cell(value, columns[i].kind === 'number')))];
  return `\uFEFF${lines.map(line => `${line.join(',')}\r\n`).join('')}`; // Excel reads UTF-8 only after this mark
}
