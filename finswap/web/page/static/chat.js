// The part of the page that never involves the server: saved conversations, export, copy and edit.
window.finswap = (() => {
  const PREFIX = "finswap.chat.";  // a key for each conversation, so that tabs do not collide
  let open = null;
  let listed = "";
  const written = {};  // by id: what this tab last stored

  const read = (id) => JSON.parse(localStorage.getItem(PREFIX + id));

  function choices() {
    return Object.keys(localStorage)
      .filter((key) => key.startsWith(PREFIX))
      .map((key) => read(key.slice(PREFIX.length)))
      .sort((a, b) => b.saved_at.localeCompare(a.saved_at))
      .map((chat) => [chat.turns[0].text.slice(0, 60), chat.id]);
  }

  function save(chat) {
    const saved_at = new Date().toISOString();
    localStorage.setItem(PREFIX + chat.id, JSON.stringify({ ...chat, saved_at }));
  }

  // When another tab has taken this conversation elsewhere, its version is kept as a copy.
  function rescue(id) {
    const theirs = read(id);
    if (theirs && id in written && JSON.stringify(theirs.turns) !== written[id]) {
      save({ ...theirs, id: `${id}-${Date.now()}` });
    }
  }

  function keep(chat) {
    open = chat;
    const used = chat?.turns.length > 0;
    try {
      if (chat) rescue(chat.id);
      if (used) {
        written[chat.id] = JSON.stringify(chat.turns);
        save(chat);
      } else if (chat) {
        localStorage.removeItem(PREFIX + chat.id);
      }
      document.body.classList.remove("storage-full");
    } catch {
      document.body.classList.add("storage-full");
    }
    const state = `${chat?.id} ${chat?.turns.length}`;
    if (state === listed) return { __type__: "update" };
    listed = state;
    return { __type__: "update", choices: choices(), value: used ? chat.id : null };
  }

  function forget(chat) {
    localStorage.removeItem(PREFIX + chat?.id);
    return [null];
  }

  function markdown(chat) {
    const section = (turn) => {
      const notes = [...(turn.receipt?.notices ?? []), turn.error].filter(Boolean);
      const author = turn.role === "user" ? "You" : turn.title;
      return [`## ${author}`, turn.text, ...notes.map((note) => `> ${note}`)].join("\n\n");
    };
    return ["# FinSwap conversation", ...chat.turns.map(section)].join("\n\n") + "\n";
  }

  function download(stored, kind) {
    const chat = stored ?? { version: 1, turns: [] };
    const text = kind === "md" ? markdown(chat) : JSON.stringify(chat, null, 2);
    const link = document.createElement("a");
    link.href = URL.createObjectURL(new Blob([text]));
    link.download = `finswap-conversation.${kind}`;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  // Gradio copies and edits the HTML that it was given. These two put the true text in its place.
  const trueText = (html) => open?.turns[/^<div data-turn="(\d+)">/.exec(html)?.[1]]?.text ?? html;
  if (navigator.clipboard) {
    const write = navigator.clipboard.writeText.bind(navigator.clipboard);
    navigator.clipboard.writeText = (text) => write(trueText(text));
  }
  new MutationObserver(() => {
    for (const box of document.querySelectorAll("#chat textarea:not([data-true])")) {
      box.dataset.true = "";
      box.value = trueText(box.value);
      box.dispatchEvent(new Event("input", { bubbles: true }));
    }
  }).observe(document.documentElement, { childList: true, subtree: true });

  return { read, keep, forget, download };
})();
