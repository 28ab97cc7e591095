/** @import { Form, Group, Note, Preset, Rule } from './api.js' */
/** @import { Inputs } from './inputs.js' */
/** @import { Work } from './work.js' */
import { call, latest } from './api.js';
import { element, find, onClick } from './dom.js';
import { Editor } from './editor.js';

/** @type {Rule} */
const newRule = { allow: false, kind: 'folder', value: '' };

/** The form. The server writes its text. */
export class Builder {
  editor = new Editor('built');
  #groups = find('#groups', HTMLElement);
  #sitemaps = find('#sitemaps', HTMLElement);
  #comment = find('#comment', HTMLTextAreaElement);
  #notes = find('#built-notes', HTMLElement);
  #inputs;
  onWritten = () => {};

  /**
   * @param {Preset[]} presets
   * @param {Work} work
   * @param {Inputs} inputs
   */
  constructor(presets, work, inputs) {
    this.#inputs = inputs;
    this.editor.area.readOnly = true;
    this.update = latest(() => this.#write(), notice => this.#show('', notice.textContent ?? ''));

    const view = find('#builder-view', HTMLElement);
    const changed = () => work.edit({ form: this.form });
    work.watch(['form'], () => {
      const { form } = work.parts;
      if (JSON.stringify(form) !== JSON.stringify(this.form)) this.#fill(form);
      const chosen = presets.find(preset => contentOf(preset.form) === contentOf(form));
      for (const button of view.querySelectorAll('#presets button')) button.ariaPressed = String(button.getAttribute('value') === chosen?.name);
      find('#preset-summary', HTMLElement).textContent = chosen?.summary ?? '';
    });
    onClick(view, '#presets button', button => {
      const { form } = presets.find(preset => preset.name === button.value) ?? presets[0];
      work.replace('choosing a preset', { form: { ...form, sitemaps: work.parts.form.sitemaps } });
    });

    /**
     * @param {Element} list
     * @param {HTMLElement} row
     */
    const add = (list, row) => {
      list.append(row);
      find('input', HTMLInputElement, row).focus();
      changed();
    };
    for (const part of [this.#groups, this.#sitemaps, this.#comment]) part.addEventListener('input', changed);
    onClick(view, '#add-group', () => add(this.#groups, groupRow({ agents: '', crawlDelay: '', alone: false, rules: [newRule] })));
    onClick(view, '#add-sitemap', () => add(this.#sitemaps, sitemapRow('')));
    onClick(view, '[name=add-rule]', button => add(find('.rules', Element, button.closest('.group') ?? view), ruleRow(newRule)));
    onClick(view, '[name=remove], [name=remove-group]', button => {
      const row = button.closest('.rule, .sitemap, .group');
      find('button', HTMLElement, row?.parentElement?.nextElementSibling ?? view).focus(); // the list's "Add"
      row?.remove();
      work.replace(`removing a ${button.name === 'remove-group' ? 'group' : 'row'}`, { form: this.form });
    });
  }

  /** @returns {Form} */
  get form() {
    return {
      comment: this.#comment.value,
      groups: [...this.#groups.children].map(readGroup),
      sitemaps: [...this.#sitemaps.children].map(row => field(row, 'value').value),
    };
  }

  /** @param {Form} form */
  #fill(form) {
    this.#comment.value = form.comment;
    this.#groups.replaceChildren(...form.groups.map(groupRow));
    this.#sitemaps.replaceChildren(...(form.sitemaps ?? []).map(sitemapRow));
  }

  async #write() {
    // The rows are taken now, since the form may change before the answer comes.
    const groups = [...this.#groups.children].map(row => ({ row, rules: row.querySelectorAll('.rule .note') }));
    const sitemaps = this.#sitemaps.querySelectorAll('.note');
    const { form } = this;
    // The URLs only lend examples, so the form does not fail with a list that cannot be read.
    const urls = await this.#inputs.withURLs(async urls => urls).catch(() => ({ urls: '', column: '', list: '' }));
    const file = await call('build', { ...urls, form });
    groups.forEach(({ row, rules }, i) => {
      showNote(find('.group-note', Element, row), file.groups[i]);
      find('.inherit', HTMLElement, row).hidden = !file.groups[i].named;
      rules.forEach((note, j) => showNote(note, file.groups[i].rules[j]));
    });
    sitemaps.forEach((note, i) => showNote(note, file.sitemaps[i]));
    this.#show(file.text, '');
    if (file.problems) this.#notes.append(element('p', 'notice error', 'What the form marks in red is left out of this text.'));
  }

  /** @type {(text: string, problem: string) => void} A text that no longer fits the form must not be tested or taken away. */
  #show(text, problem) {
    this.#notes.replaceChildren(...problem ? [element('p', 'notice error', problem)] : []);
    for (const button of document.querySelectorAll('#built-editor [name=copy], #built-editor [name=download], #to-tester')) button.toggleAttribute('disabled', problem !== '');
    Object.assign(this.editor, { problem, text });
    this.onWritten();
  }
}

/**
 * What tells one form from another, sitemaps aside.
 * @param {Form} form
 */
function contentOf({ comment, groups }) {
  return JSON.stringify([comment, groups.map(({ agents, crawlDelay, alone, rules }) => [agents, crawlDelay, alone, rules])]);
}

/**
 * @param {Element} place
 * @param {Note} note
 */
function showNote(place, note) {
  place.textContent = note.text;
  place.classList.toggle('error', note.problem);
}

/** @param {string} name */
function fromTemplate(name) {
  const { content } = find(`#${name}-template`, HTMLTemplateElement);
  return find(`.${name}`, HTMLElement, document.importNode(content, true));
}

/** @type {(row: Element, name: string) => HTMLInputElement} */
const field = (row, name) => find(`[name=${name}]`, HTMLInputElement, row);
/** @type {(row: Element, name: string) => HTMLSelectElement} */
const menu = (row, name) => find(`[name=${name}]`, HTMLSelectElement, row);

/** @param {Group} group */
function groupRow(group) {
  const row = fromTemplate('group');
  field(row, 'agents').value = group.agents;
  field(row, 'delay').value = group.crawlDelay;
  field(row, 'inherit').checked = !group.alone;
  find('.rules', Element, row).append(...group.rules.map(ruleRow));
  return row;
}

/**
 * @param {Element} row
 * @returns {Group}
 */
function readGroup(row) {
  return {
    agents: field(row, 'agents').value,
    crawlDelay: field(row, 'delay').value,
    alone: !field(row, 'inherit').checked,
    rules: [...row.querySelectorAll('.rule')].map(rule => ({
      allow: menu(rule, 'action').value === 'allow',
      kind: menu(rule, 'kind').value,
      value: field(rule, 'value').value,
    })),
  };
}

/** @param {Rule} rule */
function ruleRow(rule) {
  const row = fromTemplate('rule');
  const kind = menu(row, 'kind');
  const value = field(row, 'value');
  menu(row, 'action').value = rule.allow ? 'allow' : 'block';
  kind.value = rule.kind;
  value.value = rule.value;
  const showExample = () => {
    value.placeholder = kind.selectedOptions[0].dataset.example ?? '';
    value.hidden = !value.placeholder;
  };
  kind.addEventListener('input', showExample);
  showExample();
  return row;
}

/** @param {string} url */
function sitemapRow(url) {
  const row = fromTemplate('sitemap');
  field(row, 'value').value = url;
  return row;
}
