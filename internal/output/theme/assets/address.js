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
 * Changes the address, and tells those who watch it.
 * @param {object} change
 * @param {string} [change.place]
 * @param {Record<string, string[]>} [change.parameters] An empty list removes one. Those not named stay.
 * @param {boolean} [change.replace] Adds no step for Back, as suits each key of a search.
 */
export function changeAddress({ place = readAddress().place, parameters = {}, replace = false }) {
  const all = readAddress().parameters;
  for (const [name, values] of Object.entries(parameters)) {
    all.delete(name);
    for (const value of values) all.append(name, value);
  }
  all.sort();
  const hash = `#${[place, String(all)].filter(Boolean).join('&')}`;
  if (hash === (location.hash || '#')) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', hash);
  addressEvents.dispatchEvent(new Event('change'));
}

/**
 * @param {() => void} changed
 * @param {AbortSignal} [signal] Ends the watch.
 */
export function watchAddress(changed, signal) {
  addressEvents.addEventListener('change', changed, { signal });
}
