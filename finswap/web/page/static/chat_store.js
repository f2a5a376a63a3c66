// The conversations that are saved in this browser. Several tabs may be working on them.
window.savedChats = (() => {
  const PREFIX = "finswap.chat.";  // a key for each conversation, so that tabs do not collide
  const TITLE_LENGTH = 60;
  const DATE_STYLE = { dateStyle: "medium", timeStyle: "short" };

  function newId() {
    const bytes = [...crypto.getRandomValues(new Uint8Array(8))];
    return bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  }

  const blank = () => ({ version: 1, id: newId(), turns: [] });

  // The conversation with its `saved_at`, or null if it is gone or damaged.
  function read(id) {
    try {
      const chat = JSON.parse(localStorage.getItem(PREFIX + id));
      return chat.turns.length > 0 ? chat : null;
    } catch {
      return null;
    }
  }

  function write(chat) {
    try {
      localStorage.setItem(PREFIX + chat.id, JSON.stringify(chat));
      document.body.classList.remove("storage-full");
    } catch {
      document.body.classList.add("storage-full");
    }
  }

  // Give `chat` other turns, save it and return it. If another tab has changed it meanwhile,
  // that version stays as it is, and this one goes on under a new id.
  function change(chat, turns) {
    const theirs = read(chat.id);
    const diverged = theirs && theirs.saved_at > chat.saved_at;
    const id = diverged ? newId() : chat.id;
    const changed = { ...chat, id, turns, saved_at: new Date().toISOString() };
    if (turns.length > 0) write(changed);
    else remove(id);
    return changed;
  }

  function remove(id) {
    localStorage.removeItem(PREFIX + id);
  }

  // Earlier releases kept a second copy of the open conversation, which may be the fuller one.
  function adopt(chat) {
    localStorage.removeItem("finswap.open");
    if (chat.turns?.length > (read(chat.id)?.turns.length ?? 0)) change(chat, chat.turns);
  }

  function label(chat) {
    const letters = [...(chat.turns[0].text ?? "").trim()];
    const title = letters.slice(0, TITLE_LENGTH).join("");
    const cut = letters.length > TITLE_LENGTH ? "…" : "";
    return `${title}${cut} · ${new Date(chat.saved_at).toLocaleString([], DATE_STYLE)}`;
  }

  // A [label, id] for each, the latest first. A dropdown needs its labels to differ.
  function choices() {
    const ids = Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => key.slice(PREFIX.length));
    const chats = ids.map(read).filter(Boolean);
    chats.sort((a, b) => new Date(b.saved_at) - new Date(a.saved_at));
    const uses = new Map();
    return chats.map((chat) => {
      const text = label(chat);
      const count = (uses.get(text) ?? 0) + 1;
      uses.set(text, count);
      return [count > 1 ? `${text} (${count})` : text, chat.id];
    });
  }

  // Call `listener` when another tab adds or deletes a conversation.
  function onListChange(listener) {
    window.addEventListener("storage", ({ key, oldValue, newValue }) => {
      if (key?.startsWith(PREFIX) && !(oldValue && newValue)) listener();
    });
  }

  return { blank, read, write, change, remove, adopt, choices, onListChange };
})();
