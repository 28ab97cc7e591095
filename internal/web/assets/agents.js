/** @import { Work } from './work.js' */
import { button, find, onClick } from './dom.js';

/**
 * Reads what was typed as agents. A User-Agent header is one, whatever commas it holds.
 * Spaces part names only where all are known, since a name may have spaces.
 * @param {string} text
 */
function splitAgents(text) {
  if (/[/(]/.test(text)) return [text.trim()];
  const known = [...find('#catalogue', HTMLDataListElement).options].map(option => option.value.toLowerCase());
  return text.replace(/^\s*user-agent:/i, '').split(/[,;]|\s(?:and|&)\s/).map(part => part.trim()).filter(Boolean).flatMap(part => {
    const words = part.split(/\s+/);
    return words.every(word => known.includes(word.toLowerCase())) ? words : [part];
  });
}

/** @param {string[]} names */
const distinct = names => names.filter((name, i) => names.findIndex(other => other.toLowerCase() === name.toLowerCase()) === i);

/**
 * Sets up the choice of agents to test.
 * @param {Work} work
 */
export function setUpAgents(work) {
  const field = find('#agent', HTMLInputElement);
  const add = () => {
    work.edit({ agents: distinct([...work.parts.agents, ...splitAgents(field.value)]) });
    field.value = '';
  };
  find('#agent-form', HTMLFormElement).addEventListener('submit', event => {
    event.preventDefault();
    add();
  });
  field.addEventListener('input', event => {
    const picked = !(event instanceof InputEvent) || event.inputType === 'insertReplacementText';
    if (picked) add();
  });
  onClick(find('#summary', HTMLElement), '[name=meant]', ({ value, dataset }) => {
    work.edit({ agents: distinct(work.parts.agents.map(name => name === dataset.typed ? value : name)) });
    field.focus();
  });
  work.watch(['agents'], () => find('#agents', HTMLElement).replaceChildren(...work.parts.agents.map(name => {
    const chip = button('chip', name, () => {
      work.replace('removing an agent', { agents: work.parts.agents.filter(other => other !== name) });
      field.focus();
    });
    return Object.assign(chip, { ariaLabel: `Remove ${name}` });
  })));
}
