import { call, failure } from './api.js';
import { element, find, onClick } from './dom.js';
import { acceptFile } from './files.js';

/** The URLs and agents to test. */
export class Inputs {
  onChange = () => {};
  /** @type {string[]} */
  #agents = [];
  #urls = find('#urls', HTMLTextAreaElement);
  #listID = '';
  /** @type {File | null} */
  #listFile = null;

  /**
   * @param {string} urls
   * @param {string[]} agents
   */
  constructor(urls, agents) {
    this.#urls.value = urls;
    this.#urls.addEventListener('input', () => this.onChange());
    this.#setAgents(agents);

    const agent = find('#agent', HTMLInputElement);
    const addAgent = () => {
      const name = agent.value.trim();
      agent.value = '';
      if (name && !this.#agents.some(other => other.toLowerCase() === name.toLowerCase())) this.#setAgents([...this.#agents, name]);
    };
    find('#agent-form', HTMLFormElement).addEventListener('submit', event => {
      event.preventDefault();
      addAgent();
    });
    agent.addEventListener('input', event => {
      const picked = !(event instanceof InputEvent) || event.inputType === 'insertReplacementText';
      if (picked) addAgent();
    });
    onClick(find('#agents', HTMLElement), 'button', chip => {
      this.#setAgents(this.#agents.filter(name => name !== chip.value));
      agent.focus();
    });

    const form = find('#list-form', HTMLFormElement);
    acceptFile({ button: '#open-list', input: '#list-file', zone: '#test-panel' }, file => {
      form.reset();
      this.#setList(file);
    });
    form.addEventListener('submit', event => {
      event.preventDefault();
      this.#setList(this.#listFile);
    });
    onClick(form, '#remove-list', () => {
      this.#setList(null);
      this.#urls.focus();
    });
  }

  get agents() {
    return this.#agents;
  }

  get urls() {
    return { urls: this.#urls.value, list: this.#listID };
  }

  /** @param {string[]} agents */
  #setAgents(agents) {
    this.#agents = agents;
    find('#agents', HTMLElement).replaceChildren(...agents.map(name =>
      Object.assign(element('button', '', name), { type: 'button', value: name, ariaLabel: `Remove ${name}` })));
    this.onChange();
  }

  /** @param {File | null} file */
  async #setList(file) {
    const notes = find('#list-notes', HTMLElement);
    this.#listFile = file;
    this.#listID = '';
    find('#list', HTMLElement).hidden = !file;
    if (file) {
      notes.replaceChildren(element('p', 'notice none', `Reading ${file.name}…`));
      /** @param {string} name */
      const option = name => find(`#list-${name}`, HTMLInputElement).value;
      const query = { name: file.name, column: option('column'), sheet: option('sheet'), weight: option('weight') };
      const answer = await call('list', file, { query }).catch(failure);
      if (this.#listFile !== file) return;
      if (answer instanceof HTMLElement) {
        notes.replaceChildren(answer);
      } else {
        this.#listID = answer.id;
        notes.replaceChildren(element('p', 'notice info', element('b', '', file.name), element('br', ''), answer.notes.join(' ')));
      }
    }
    this.onChange();
  }
}
