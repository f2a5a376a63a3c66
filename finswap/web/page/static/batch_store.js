// The spare copies of the latest batch runs. IndexedDB holds them, as they can be megabytes long.
// Where a browser refuses it, nothing is stored and nothing is found.
window.batchStore = (() => {
  const KEEP_RUNS = 5;
  const KEEP_MILLISECONDS = 7 * 24 * 3600 * 1000;
  let database = null;

  function answer(request) {
    return new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  }

  function open() {
    const request = indexedDB.open("finswap.batch", 1);
    request.onupgradeneeded = () => {
      request.result.createObjectStore("runs", { keyPath: "id" });
      request.result.createObjectStore("lines", { autoIncrement: true }).createIndex("id", "id");
    };
    return answer(request);
  }

  async function transact(work, otherwise) {
    try {
      database ??= open();
      const transaction = (await database).transaction(["runs", "lines"], "readwrite");
      return await work(transaction.objectStore("runs"), transaction.objectStore("lines"));
    } catch (error) {
      console.warn("The batch's spare copy will not outlive a reload.", error);
      return otherwise;
    }
  }

  // `added` is a list of [place, line]. A later line for a place replaces an earlier one.
  function save(run, added) {
    return transact((runs, lines) => {
      runs.put({ ...run, saved: Date.now() });
      if (added.length) lines.add({ id: run.id, added });
    });
  }

  function linesOf(id) {
    return transact(async (_, lines) => {
      const parts = await answer(lines.index("id").getAll(id));
      return parts.flatMap((part) => part.added);
    }, []);
  }

  function forget(id) {
    return transact(async (runs, lines) => {
      runs.delete(id);
      for (const key of await answer(lines.index("id").getAllKeys(id))) lines.delete(key);
    });
  }

  // The runs that are worth keeping, the latest first. The others are deleted.
  async function latest() {
    const all = await transact((runs) => answer(runs.getAll()), []);
    all.sort((a, b) => b.saved - a.saved);
    const kept = all.slice(0, KEEP_RUNS).filter((run) => Date.now() - run.saved < KEEP_MILLISECONDS);
    for (const run of all.slice(kept.length)) forget(run.id);
    return kept;
  }

  return { save, linesOf, forget, latest };
})();
