/** @import { CrawlForm, Ref } from './api.js' */
/** @import { Work } from './work.js' */
import { call, latest } from './api.js';
import { button, element, failure, find, onClick } from './dom.js';

/** @type {CrawlForm} */
export const emptyForm = { url: '', values: {}, project: null };

/** Options that are meant for one run only. */
const forOneRun = ['resume', 'fresh', 'retry-failed'];

/** @type {(text: string) => string} A URL may be typed with its password, which is never stored. */
const withoutPasswords = text => text.replace(/(^|\s|:\/\/)[^\s/:]*:(?!\/\/)[^\s]*@(?=[\w[])/g, '$1');

/** The form that starts a crawl. Its secrets are only ever in their fields. */
export class StartForm {
  #form = find('#start-form', HTMLFormElement);
  #url = find('#start-url', HTMLInputElement);
  #start = find('#start', HTMLButtonElement);
  #options = find('#start-options', HTMLDetailsElement);
  #note = find('#start-note', HTMLElement);
  #fields = /** @type {(HTMLInputElement | HTMLTextAreaElement)[]} */ ([...this.#form.querySelectorAll('.option [name]')]);
  #typing = false;
  #work;

  /**
   * @param {Work} work
   * @param {() => void} changed Called when a crawl has started or a project is saved.
   */
  constructor(work, changed) {
    this.#work = work;
    work.watch(['crawlForm'], () => this.#show());
    this.#form.addEventListener('input', event => {
      this.#typing = true;
      work.edit({ crawlForm: this.#withoutSecrets({ ...this.#read(), ...event.target === this.#url ? { project: null } : {} }) });
      this.#typing = false;
    });
    this.#options.addEventListener('toggle', this.showEquals);
    this.#form.addEventListener('submit', event => {
      event.preventDefault();
      this.#act('Starting…', () => this.#begin().then(changed));
    });
    find('#save-project', HTMLElement).addEventListener('click', () => this.#act('Saving…', async () => {
      this.#say('good', `Saved as ${await call('save', this.#read())}.`);
      changed();
    }));
    onClick(this.#form, '[name=copy]', pressed => navigator.clipboard.writeText(pressed.closest('.stack')?.querySelector('pre')?.textContent ?? ''));
  }

  /**
   * Fills the form in to crawl a site again, which resumes an unfinished crawl.
   * @param {Ref} ref
   */
  fillFor(ref) {
    this.#act('Reading…', async () => {
      const stored = await call('again', ref);
      // A store keeps no pace or limit, so those come from when this browser last started the site.
      const last = stored.project ? {} : this.#work.parts.started[keyOf(stored)];
      this.#forgetSecrets();
      this.#work.replace('filling in the form', { crawlForm: { ...stored, values: { ...last, ...stored.values } } });
      if (!stored.project) this.#say('info', 'A store keeps its scope, but no list, pace, limit or password. Check the options, then start.');
      this.#form.scrollIntoView();
      this.#start.focus();
    });
  }

  showEquals = latest(async () => {
    if (!this.#options.open) return;
    const { command, project, problem, fields } = await call('equals', this.#read());
    this.#drawEquals(command, project, problem);
    for (const field of this.#fields) field.ariaInvalid = fields?.includes(field.name) ? 'true' : null;
  }, notice => this.#drawEquals('', '', notice.textContent ?? ''));

  /** @type {(command: string, project: string, problem: string) => void} */
  #drawEquals(command, project, problem) {
    find('#equals-problem', HTMLElement).textContent = problem;
    for (const [id, text] of [['#as-command', command], ['#as-project', project]]) {
      find(id, HTMLElement).hidden = !text;
      find(`${id} pre`, HTMLElement).textContent = text;
    }
  }

  async #begin() {
    const form = this.#read();
    await call('begin', form);
    const kept = this.#withoutSecrets(form);
    const values = Object.fromEntries(Object.entries(kept.values).filter(([name]) => !forOneRun.includes(name)));
    // The next site must not get this one's password or store.
    this.#forgetSecrets();
    this.#work.edit({ started: { ...this.#work.parts.started, [keyOf(kept)]: values } });
    this.#work.replace('emptying the form', { crawlForm: emptyForm });
    this.#options.open = false;
    this.#note.replaceChildren();
  }

  /** @type {(waiting: string, action: () => Promise<void>) => Promise<void>} */
  async #act(waiting, action) {
    if (this.#note.ariaBusy === 'true') return;
    this.#note.ariaBusy = 'true';
    const shown = this.#say('none', waiting);
    await action().catch(error => this.#fail(failure(error)));
    shown.remove();
    this.#note.ariaBusy = 'false';
  }

  /** @param {HTMLElement} notice The options that it names are unfolded. */
  #fail(notice) {
    this.#note.replaceChildren(notice);
    for (const label of this.#form.querySelectorAll('.option label')) {
      const group = label.closest('details');
      if (group && notice.textContent?.includes(`“${label.textContent?.trim()}”`)) group.open = this.#options.open = true;
    }
  }

  /** @type {(tone: string, text: string) => HTMLElement} */
  #say(tone, text) {
    const notice = element('p', `notice ${tone}`, text);
    this.#note.replaceChildren(notice);
    return notice;
  }

  /** @returns {CrawlForm} */
  #read() {
    const values = this.#fields.map(field => [field.name, valueOf(field)]).filter(([, value]) => value.trim());
    return { url: this.#url.value, values: Object.fromEntries(values), project: this.#work.parts.crawlForm.project };
  }

  /** @type {(form: CrawlForm) => CrawlForm} */
  #withoutSecrets({ url, values, project }) {
    const open = this.#fields.filter(field => !isSecret(field) && field.name in values);
    /** @param {string} text */
    const storable = text => text.includes('://') ? withoutPasswords(text) : text;
    return { url: withoutPasswords(url), values: Object.fromEntries(open.map(({ name }) => [name, storable(values[name])])), project };
  }

  #forgetSecrets() {
    for (const field of this.#fields.filter(isSecret)) field.value = '';
  }

  #show() {
    const { url, values, project } = this.#work.parts.crawlForm;
    if (!this.#typing) {
      if (this.#url.value !== url) this.#forgetSecrets(); // they were typed for another site
      this.#url.value = url;
      for (const field of this.#fields.filter(field => !isSecret(field))) {
        if (isSwitch(field)) field.checked = field.name in values ? values[field.name] === 'true' : field.defaultChecked;
        else field.value = values[field.name] ?? '';
      }
    }
    const leave = button('plain link', 'Leave the project out', () => this.#work.edit({ crawlForm: { url, values, project: null } }));
    find('#start-project', HTMLElement).replaceChildren(...project ? ['The options come from the site’s project file. What you fill in here beats them. ', leave] : []);
    for (const part of this.#form.querySelectorAll('details')) {
      const set = this.#fields.filter(field => part.contains(field) && valueOf(field).trim()).map(field => field.name);
      find('summary span', HTMLElement, part).textContent = set.join(', ');
    }
    this.showEquals();
  }
}

/** @type {(field: HTMLElement) => boolean} */
const isSecret = field => 'secret' in field.dataset;

/** @type {(field: HTMLElement) => field is HTMLInputElement & {type: 'checkbox'}} */
const isSwitch = field => field instanceof HTMLInputElement && field.type === 'checkbox';

/** @type {(field: HTMLInputElement | HTMLTextAreaElement) => string} Empty for a default. */
function valueOf(field) {
  if (!isSwitch(field)) return field.value;
  return field.checked === field.defaultChecked ? '' : String(field.checked);
}

/** @type {(form: CrawlForm) => string} The same for a crawl as typed and as stored. */
const keyOf = ({ url, values }) => [url.trim().toLowerCase().replace(/^https?:\/\/|\/$/g, ''), values.db, values.name].join(' ');
