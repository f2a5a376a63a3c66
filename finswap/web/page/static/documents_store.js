// The thread as it is saved in this browser. Several tabs may be adding to it.
window.savedAnswers = (() => {
  const PREFIX = "finswap.answer.";  // a key for each Entry of record.py, so tabs do not collide
  const unsaved = new Map();  // those that storage had no room for, by id

  function storedIds() {
    try {
      const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
      return keys.map((key) => key.slice(PREFIX.length));
    } catch {
      return [];  // the browser allows no storage
    }
  }

  function parse(text) {
    try {
      return JSON.parse(text);
    } catch {
      return null;
    }
  }

  // Only the server can tell whether `entry` is sound.
  function item([id, text]) {
    const entry = parse(text);
    const time = typeof entry?.asked_at === "string" ? Date.parse(entry.asked_at) : 0;
    return { id, text, entry, time: time || 0 };
  }

  // The latest first.
  function all() {
    const stored = storedIds().map((id) => [id, localStorage.getItem(PREFIX + id)]);
    return [...new Map([...stored, ...unsaved])].map(item).sort((a, b) => b.time - a.time);
  }

  function write(id, text) {
    try {
      localStorage.setItem(PREFIX + id, text);
      unsaved.delete(id);
    } catch {
      unsaved.set(id, text);
    }
  }

  function remove(ids) {
    const stored = new Set(storedIds());
    for (const id of ids) {
      unsaved.delete(id);
      if (stored.has(id)) localStorage.removeItem(PREFIX + id);
    }
    for (const [id, text] of unsaved) write(id, text);  // there may be room now
  }

  // Call `listener` when another tab finishes or deletes an answer.
  function onChange(listener) {
    window.addEventListener("storage", ({ key, newValue }) => {
      const isOurs = key === null || key.startsWith(PREFIX);  // null: all storage was cleared
      if (isOurs && parse(newValue)?.phase !== "running") listener();
    });
  }

  window.addEventListener("beforeunload", (event) => {
    if (unsaved.size) event.preventDefault();
  });

  return { all, write, remove, onChange, unsavedCount: () => unsaved.size };
})();
