// Runs in each document before the page's own scripts. The seal does not rest on
// it: a page can undo all of this, and spoil only its own result.
(() => {
  if (location.protocol === 'about:' && window === top) return;

  if (window === top) {
    // These two belong to the tab, so clearing an origin's storage leaves them.
    window.name = '';
    try {
      sessionStorage.clear();
    } catch {
      // A sandboxed page has no storage.
    }
    // A download, or a link to another program, would stop the page from loading.
    /** @type {{navigation?: EventTarget}} */ (/** @type {unknown} */ (window)).navigation?.addEventListener('navigate', event => {
      const {downloadRequest, destination} = /** @type {Event & {downloadRequest: ?string, destination: {url: string}}} */ (event);
      if (downloadRequest !== null || !/^(https?|about|blob):/.test(destination.url)) event.preventDefault();
    });
  }

  // A refusal would show as an error of the page's, so the promise stays open.
  if ('serviceWorker' in navigator) ServiceWorkerContainer.prototype.register = () => new Promise(() => {});

  // The browser draws frames in real time, so seconds of virtual time can pass
  // without one. What waits for a frame or for idleness runs on timers instead.
  const {requestAnimationFrame: onRealFrame, setTimeout: later, clearTimeout: cancel} = window;
  window.requestAnimationFrame = callback => later(() => callback(performance.now()), 16);
  window.requestIdleCallback = callback => later(() => callback({didTimeout: false, timeRemaining: () => 50}), 1);
  window.cancelAnimationFrame = window.cancelIdleCallback = id => cancel(id);

  // Observers do need a real frame. One is due when an observer has a new target,
  // or has just run and may have moved things.
  let frameDue = false;
  for (const name of /** @type {const} */ (['IntersectionObserver', 'ResizeObserver'])) {
    const Observer = window[name];
    /** @type {ProxyHandler<Function>} */
    const noteCall = {
      apply(target, self, args) {
        frameDue = true;
        return Reflect.apply(target, self, args);
      },
    };
    Object.assign(Observer.prototype, {observe: new Proxy(Observer.prototype.observe, noteCall)});
    Object.assign(window, {
      [name]: new Proxy(Observer, {
        construct: (target, [callback, ...rest], subclass) => Reflect.construct(target, [new Proxy(callback, noteCall), ...rest], subclass),
      }),
    });
  }

  const RealPromise = Promise;
  Object.defineProperty(window, '__drawIfDue', {
    /** @returns {boolean | Promise<boolean>} whether a frame was drawn */
    value() {
      if (!frameDue) return false;
      frameDue = false;
      return new RealPromise(resolve => onRealFrame(() => resolve(true)));
    },
  });
})();
