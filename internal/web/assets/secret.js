// The secret from the address that serve prints. It is kept for this host and port alone.

const name = 'secret';
let secret = new URLSearchParams(location.search).get(name) ?? '';
if (secret) history.replaceState(null, '', `/${location.hash}`); // so that an address can be shared

try {
  if (secret) localStorage.setItem(name, secret);
  else secret = localStorage.getItem(name) ?? '';
} catch {
  // A browser may be set to store nothing. Then only this tab has the secret.
}

/** A stray character, copied with the address, would make every request fail. */
export const knownSecret = () => secret.replace(/\W/g, '');

/** @param {() => void} listener Called when another tab has brought a new secret, as after a restart. */
export function onNewSecret(listener) {
  addEventListener('storage', ({ key, newValue }) => {
    if (key !== name || !newValue) return;
    secret = newValue;
    listener();
  });
}
