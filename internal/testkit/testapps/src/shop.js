// What every app does, whatever its framework.

/** @typedef {{href: string, text: string}} Link */
/** @typedef {{title: string, text: string, links: Link[]}} View */

/**
 * Fetches what the current page shows. A failure is left unhandled, as it often is.
 * @returns {Promise<View>}
 */
export async function loadView() {
  const response = await fetch('/api/view' + location.pathname);
  return response.json();
}

/** Does to the head and the address what a router would. @param {View} view */
export function applyView(view) {
  document.title = view.title;
  if (location.pathname === '/account') {
    document.head.append(Object.assign(document.createElement('meta'), {name: 'robots', content: 'noindex'}));
  } else if (location.pathname === '/old') {
    location.replace('/products/1');
  }
}
