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

  // Seconds of virtual time can pass with no frame drawn, so what waits for a frame
  // or for idleness runs on timers instead.
  const {requestAnimationFrame: onRealFrame, setTimeout: later, clearTimeout: cancel} = window;
  window.requestAnimationFrame = callback => later(() => callback(performance.now()), 16);
  window.requestIdleCallback = callback => later(() => callback({didTimeout: false, timeRemaining: () => 50}), 1);
  window.cancelAnimationFrame = window.cancelIdleCallback = id => cancel(id);

  // A view transition holds back frames until a timer has run, and timers stand while
  // we wait for a frame. So the page's change is made with no transition.
  /** @param {(() => unknown) | {update?: () => unknown}} [change] */
  const changeAtOnce = change => {
    const done = Promise.resolve().then(typeof change === 'function' ? change : change?.update).then(() => {});
    return {updateCallbackDone: done, ready: done, finished: done, types: new Set(), skipTransition() {}};
  };
  Reflect.set(Document.prototype, 'startViewTransition', changeAtOnce);

  // Some things do need a real frame. One is due when a script starts to wait for
  // one of them, or when an observer has run and may have moved things.
  let frameDue = false;
  /** @type {ProxyHandler<Function>} */
  const noteCall = {
    apply(target, self, args) {
      frameDue = true;
      return Reflect.apply(target, self, args);
    },
  };
  /** @type {[{prototype: object}, string][]} */
  const waiters = [[IntersectionObserver, 'observe'], [ResizeObserver, 'observe'], [HTMLImageElement, 'decode']];
  for (const [{prototype}, name] of waiters) {
    Reflect.set(prototype, name, new Proxy(Reflect.get(prototype, name), noteCall));
  }
  for (const Observer of [IntersectionObserver, ResizeObserver]) {
    Reflect.set(window, Observer.name, new Proxy(Observer, {
      construct: (target, [callback, ...rest], subclass) => Reflect.construct(target, [new Proxy(callback, noteCall), ...rest], subclass),
    }));
  }

  const RealPromise = Promise;
  Object.defineProperty(window, '__frames', {
    value: Object.freeze({
      due() {
        // Animations move only with frames, so those that have an end are taken to it.
        for (const animation of document.getAnimations()) {
          if (animation.playState !== 'running' || !animation.playbackRate) continue;
          const end = animation.effect?.getComputedTiming().endTime;
          if (typeof end !== 'number' || end === Infinity) continue;
          animation.finish();
          frameDue = true;
        }
        return frameDue;
      },
      next() {
        frameDue = false;
        return new RealPromise(resolve => onRealFrame(resolve));
      },
    }),
  });
})();
