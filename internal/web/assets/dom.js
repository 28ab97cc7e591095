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
 * Handles clicks on the buttons in root that fit a selector, now or later.
 * @param {HTMLElement} root
 * @param {string} selector
 * @param {(button: HTMLButtonElement) => void} handle
 */
export function onClick(root, selector, handle) {
  root.addEventListener('click', event => {
    const button = event.target instanceof Element && event.target.closest(selector);
    if (button instanceof HTMLButtonElement) handle(button);
  });
}
