// Small values that outlive a reload. Each browser tab has its own, and a new tab gets the latest.
window.keptValues = (() => {
  const PREFIX = "finswap.kept.";
  const restored = new Set();

  function get(name) {
    try {
      const key = PREFIX + name;
      return JSON.parse(sessionStorage.getItem(key) ?? localStorage.getItem(key));
    } catch {
      return null;
    }
  }

  function set(name, value, { thisTabOnly = false } = {}) {
    try {
      sessionStorage.setItem(PREFIX + name, JSON.stringify(value));
      if (!thisTabOnly) localStorage.setItem(PREFIX + name, JSON.stringify(value));
    } catch (error) {
      console.warn(`'${name}' will not outlive a reload.`, error);
    }
  }

  // The rest serves the fields of kept.py, by their ids.
  function restore(ids) {
    for (const id of ids) restored.add(id);
    return ids.map((id) => get(id) ?? { __type__: "update" });
  }

  function changed(id, value) {
    if (restored.has(id)) set(id, value);  // until then, the value is only the field's default
  }

  // Gradio reports no change while the server is out of reach, and reloads when it is back.
  document.addEventListener("input", ({ target }) => {
    const field = target.closest(".kept");
    const isNumber = ["number", "range"].includes(target.type);
    const value = target.type === "checkbox" ? target.checked : target.value;
    if (field) set(field.id, isNumber ? target.valueAsNumber : value);
  });

  return { get, set, restore, changed };
})();
