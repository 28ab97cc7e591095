// Values that outlast the tab, in IndexedDB: the simpler stores of a browser hold only 5 MB.

const storeName = 'work';

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function open() {
  const request = indexedDB.open('crawlvet');
  request.onupgradeneeded = () => request.result.createObjectStore(storeName);
  return resultOf(request);
}

const database = await open().catch(() => null); // a browser may be set to store nothing

/**
 * @param {string} key
 * @returns {Promise<unknown>} Undefined if there is no such value.
 */
export async function load(key) {
  return database ? resultOf(database.transaction(storeName).objectStore(storeName).get(key)).catch(() => undefined) : undefined;
}

/**
 * @param {Map<string, unknown>} values
 * @returns {Promise<boolean>} Whether they were stored.
 */
export async function store(values) {
  if (!database) return false;
  const transaction = database.transaction(storeName, 'readwrite');
  for (const [key, value] of values) transaction.objectStore(storeName).put(value, key);
  transaction.commit();
  return new Promise(resolve => {
    transaction.oncomplete = () => resolve(true);
    transaction.onabort = () => resolve(false);
  });
}
