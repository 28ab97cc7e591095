import { find, onClick } from './dom.js';

const partLines = 500;
const wholeLines = 2000;

/** @param {string} text */
function countLines(text) {
  let lines = 1;
  for (let at = -1; (at = text.indexOf('\n', at + 1)) >= 0;) lines++;
  return lines;
}

/**
 * Holds a text, and puts a long one in its text area one part at a time. A
 * browser lays the whole area out on every key, which at 20,000 lines takes
 * longer than all the verdicts do.
 */
export class Parts {
  /** How many lines come before the area's first, and how many it holds. */
  above = 0;
  shown = 1;
  #below = 0;
  #head = '';
  #tail = '';
  #text = '';
  #area;
  #bar;
  #whole;
  #onMove;

  /**
   * @param {HTMLTextAreaElement} area
   * @param {HTMLElement} bar
   * @param {() => void} onMove
   */
  constructor(area, bar, onMove) {
    this.#area = area;
    this.#bar = bar;
    this.#onMove = onMove;
    this.#whole = find('input', HTMLInputElement, bar);
    this.#whole.addEventListener('change', () => this.#show(0));
    onClick(bar, 'button', button => {
      this.#show(this.above + (button.name === 'later' ? this.shown : -partLines));
      area.scrollTo(0, 0);
    });
    area.addEventListener('keydown', event => {
      // "Select all" must mean the whole text, for what is copied or pasted next.
      if ((event.ctrlKey || event.metaKey) && event.code === 'KeyA' && this.above + this.#below > 0) this.#show(0, Infinity);
    });
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    this.#text = text;
    this.#show(0);
  }

  /** The text before the area, in it, and after it. */
  get pieces() {
    return [this.#head, this.#text.slice(this.#head.length, this.#text.length - this.#tail.length), this.#tail];
  }

  /** Takes in an edit of the area. */
  read() {
    const { value, selectionEnd } = this.#area;
    this.#text = this.#head + value + this.#tail;
    this.shown = countLines(value);
    if (this.shown <= wholeLines || this.#whole.checked) return this.#describe();
    const caret = this.#head.length + selectionEnd;
    this.#show(countLines(this.#text.slice(0, caret)) - partLines / 2);
    this.#area.setSelectionRange(caret - this.#head.length, caret - this.#head.length);
    this.#area.blur(); // focus scrolls to the caret
    this.#area.focus();
  }

  /**
   * Brings a line into the area, and returns its place there, from 0.
   * @param {number} line
   */
  include(line) {
    if (line <= this.above || line > this.above + this.shown) this.#show(line - partLines / 2);
    return line - 1 - this.above;
  }

  /** @param {number} start */
  #show(start, most = partLines) {
    const lines = this.#text.split('\n');
    this.shown = lines.length <= wholeLines || this.#whole.checked ? lines.length : Math.min(most, lines.length);
    this.above = Math.max(0, Math.min(start, lines.length - this.shown));
    this.#below = lines.length - this.above - this.shown;
    const part = lines.slice(this.above, this.above + this.shown).join('\n');
    const at = lines.slice(0, this.above).reduce((sum, line) => sum + line.length + 1, 0);
    this.#head = this.#text.slice(0, at);
    this.#tail = this.#text.slice(at + part.length);
    this.#area.value = part;
    this.#describe();
    this.#onMove();
  }

  #describe() {
    const last = this.above + this.shown;
    const [from, to, all] = [this.above + 1, last, last + this.#below].map(n => n.toLocaleString('en'));
    this.#bar.hidden = this.above + this.#below === 0 && this.shown <= wholeLines;
    find('span', Element, this.#bar).textContent = `Lines ${from}–${to} of ${all}. All are tested.`;
    find('[name=earlier]', HTMLButtonElement, this.#bar).disabled = this.above === 0;
    find('[name=later]', HTMLButtonElement, this.#bar).disabled = this.#below === 0;
  }
}
