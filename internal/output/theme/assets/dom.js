// Small helpers for making and finding elements.

/**
 * Finds an element that must exist.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} root
 * @returns {T}
 */
export function find(selector, type, root = document) {
  const found = root.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`no ${type.name} at ${selector}`);
  return found;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children Strings stay text.
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} press
 */
export function button(className, label, press) {
  return Object.assign(element('button', className, label), { type: 'button', onclick: () => press() });
}

/**
 * Handles clicks on the buttons in root that fit a selector, now or later.
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {(button: HTMLButtonElement) => void} handle
 */
export function onClick(root, selector, handle) {
  root.addEventListener('click', event => {
    const pressed = event.target instanceof Element && event.target.closest(selector);
    if (pressed instanceof HTMLButtonElement) handle(pressed);
  });
}

/**
 * Makes a note, to stand above a box, that shows while the box is too narrow for its content.
 * @param {Element} scroll
 */
export function sidewaysHint(scroll) {
  const hint = Object.assign(element('p', 'sideways small screen-only', 'Scroll sideways for more ↔'), { hidden: true });
  const sizes = new ResizeObserver(() => { hint.hidden = scroll.scrollWidth <= scroll.clientWidth + 1; });
  for (const box of [scroll, ...scroll.children]) sizes.observe(box);
  return hint;
}

/** @param {unknown} error */
export function failure(error) {
  return element('p', 'notice error', error instanceof Error ? error.message : String(error));
}

/** @param {number} n */
export function formatNumber(n) {
  return n.toLocaleString('en', { maximumFractionDigits: 2 });
}

/**
 * Has the browser save a text as a file.
 * @param {string} name
 * @param {string} text
 */
export function saveFile(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  Object.assign(element('a', ''), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
