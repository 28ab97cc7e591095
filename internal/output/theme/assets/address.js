// What a page shows is kept after the # of its address, so that Back, a reload
// and a second tab work. In "#review&flips.sort=-traffic", "review" is the
// place, and the rest are parameters.

const addressEvents = new EventTarget();
addEventListener('hashchange', () => addressEvents.dispatchEvent(new Event('change')));

export function readAddress() {
  const parts = location.hash.slice(1).split('&');
  const place = parts[0].includes('=') ? '' : parts.shift() ?? '';
  return { place, parameters: new URLSearchParams(parts.join('&')) };
}

/**
 * @typedef {object} AddressChange
 * @property {string} [place]
 * @property {Record<string, string[]>} [parameters] An empty list removes one. Those not named stay.
 * @property {boolean} [replace] Adds no step for Back, as suits each key of a search.
 */

/**
 * Returns the address, from its #, that a change leads to.
 * @param {AddressChange} change
 */
export function addressAfter({ place = readAddress().place, parameters = {} }) {
  const all = readAddress().parameters;
  for (const [name, values] of Object.entries(parameters)) {
    all.delete(name);
    for (const value of values) all.append(name, value);
  }
  all.sort();
  return `#${[place, String(all)].filter(Boolean).join('&')}`;
}

/**
 * Changes the address, and tells those who watch it.
 * @param {AddressChange} change
 */
export function changeAddress(change) {
  const hash = addressAfter(change);
  if (hash === (location.hash || '#')) return;
  history[change.replace ? 'replaceState' : 'pushState'](null, '', hash);
  addressEvents.dispatchEvent(new Event('change'));
}

/**
 * @param {() => void} changed
 * @param {AbortSignal} [signal] Ends the watch.
 */
export function watchAddress(changed, signal) {
  addressEvents.addEventListener('change', changed, { signal });
}
