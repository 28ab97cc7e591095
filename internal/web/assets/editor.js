/** @import { Fetch, Light, Mark } from './api.js' */
import { call, latest } from './api.js';
import { element, find, onClick, saveFile } from './dom.js';
import { Parts } from './parts.js';

const lineHeight = 20; // as in page.css
const lintDelay = 250; // ms, so that verdicts go first

/** @type {(text: string, crlf: boolean) => string} */
export const withLineEnds = (text, crlf) => crlf ? text.replaceAll('\n', '\r\n') : text;

/** A robots.txt in a text area, with line numbers, lit lines and lint findings. */
export class Editor {
  crlf = false;
  origin = '';
  /** @type {Fetch | null} What gave this very text. */
  fetch = null;
  /** Why there is no text to test, if there is none. */
  problem = '';
  onInput = () => {};
  #parts;
  /** @type {{text: string, crlf: boolean, blob: Blob}[]} */
  #pieces = [];
  #lines;
  #size;
  #findings;
  #lintTimer = 0;
  #thorough = false;
  /** @type {Map<number, Light>} */
  #lights = new Map();
  /** @type {Map<number, Mark>} */
  #marks = new Map();

  /** @param {string} id */
  constructor(id) {
    const root = find(`#${id}-editor`, HTMLElement);
    const findings = this.#findings = find(`#${id}-lint`, HTMLElement);
    this.area = find('textarea', HTMLTextAreaElement, root);
    this.#parts = new Parts(this.area, find('.parts', HTMLElement, root), () => this.#draw());
    this.#lines = find('.lines', HTMLElement, root);
    this.#size = find('.size', HTMLElement, root);
    this.lint = latest(async () => {
      const { text } = this;
      if (this.problem) throw new Error(this.problem);
      const answer = await call('lint', { robots: this.file, thorough: this.#thorough });
      if (text !== this.text) return; // its lines have moved
      findings.innerHTML = answer.html;
      findings.ariaBusy = 'false';
      this.#marks = new Map(answer.marks?.map(mark => [mark.line, mark]));
      this.#draw();
    }, notice => {
      findings.replaceChildren(notice);
      findings.ariaBusy = 'false';
      this.#marks.clear();
      this.#draw();
    });

    this.area.addEventListener('input', () => {
      this.#parts.read();
      this.#changed();
      this.onInput();
    });
    this.area.addEventListener('scroll', () => this.#draw());
    new ResizeObserver(() => this.#draw()).observe(this.area);
    onClick(findings, '[data-line]', button => this.goTo(Number(button.dataset.line)));
    onClick(findings, '[name=thorough]', () => {
      this.#thorough = true;
      this.lint();
    });
    onClick(root, '[name=download]', () => saveFile('robots.txt', this.file));
    onClick(root, '[name=copy]', async button => {
      button.textContent = await navigator.clipboard.writeText(this.file).then(() => 'Copied', () => 'Not allowed to copy');
      setTimeout(() => { button.textContent = 'Copy'; }, 1500);
    });
  }

  get text() {
    return this.#parts.text;
  }

  set text(text) {
    if (text === this.text && this.#lintTimer) return;
    this.#parts.text = text;
    this.#marks.clear();
    this.area.setSelectionRange(0, 0);
    this.#changed();
  }

  /** The text with its own line ends. */
  get file() {
    return withLineEnds(this.text, this.crlf);
  }

  /** The file, for sending. A piece that a key did not touch is not copied again. */
  get pieces() {
    this.#pieces = this.#parts.pieces.map((text, i) => {
      const known = this.#pieces[i];
      return known?.text === text && known.crlf === this.crlf ? known : { text, crlf: this.crlf, blob: new Blob([withLineEnds(text, this.crlf)]) };
    });
    return this.#pieces.map(piece => piece.blob);
  }

  /** @param {Light[]} lights */
  light(lights) {
    this.#lights = new Map(lights.map(light => [light.line, light]));
    this.#draw();
  }

  /** @param {number} line */
  reveal(line) {
    const top = this.#parts.include(line) * lineHeight;
    const { scrollTop, clientHeight } = this.area;
    if (top < scrollTop || top + 2 * lineHeight > scrollTop + clientHeight) this.area.scrollTop = top - clientHeight / 2;
  }

  /** @param {number} line */
  goTo(line) {
    const place = this.#parts.include(line);
    const start = this.area.value.split('\n', place).reduce((sum, text) => sum + text.length + 1, 0);
    this.area.setSelectionRange(start, start);
    this.area.focus();
    this.reveal(line);
  }

  #changed() {
    this.#thorough = false;
    this.#findings.ariaBusy = 'true';
    requestAnimationFrame(() => this.#draw()); // it needs a layout, which the request should not wait for
    clearTimeout(this.#lintTimer);
    this.#lintTimer = setTimeout(() => {
      const bytes = new TextEncoder().encode(this.file).length;
      this.#size.textContent = bytes < 10_240 ? `${bytes.toLocaleString('en')} bytes` : `${(bytes / 1024).toFixed(1)} KiB, of the 500 that crawlers read`;
      this.lint();
    }, lintDelay);
  }

  #draw() {
    const { scrollTop, clientHeight } = this.area;
    const { above, shown } = this.#parts;
    const scrolled = Math.floor(scrollTop / lineHeight);
    const last = above + Math.min(shown, scrolled + Math.ceil(clientHeight / lineHeight) + 1);
    const rows = [];
    for (let line = above + scrolled + 1; line <= last; line++) {
      const row = element('div', this.#lights.get(line)?.kind ?? '', String(line));
      const mark = this.#marks.get(line);
      if (mark) {
        row.title = mark.message;
        row.append(element('i', mark.severity));
      }
      rows.push(row);
    }
    this.#lines.replaceChildren(...rows);
    this.#lines.style.translate = `0 ${scrolled * lineHeight - scrollTop}px`;
  }
}
