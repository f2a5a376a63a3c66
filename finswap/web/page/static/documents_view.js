// Draws the thread, and works Gradio's two text boxes. It holds no state but what it last drew.
window.documentView = (() => {
  const { element } = documentActions;
  const PARTS = [
    "#pasted textarea", "#shelf .files", "#overview .hint", "#grid textarea", "#question textarea",
    "#asking .note", "#evidence",
  ];
  const DATE_STYLE = { dateStyle: "medium", timeStyle: "short" };
  const SHORT_GIST = 40;  // characters, which can stand beside the question
  const WAITING = { heading: "Loading…", gist: "", about: "", html: "" };
  const find = (selector) => document.querySelector(selector);
  const cards = new Map();  // by id: { node, drawn, isLatest }

  // Gradio draws a tab's parts one by one, when the tab is first opened.
  function ready() {
    return new Promise(function look(resolve) {
      if (PARTS.every(find)) resolve();
      else setTimeout(look, 20, resolve);
    });
  }

  function type(box, text) {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  function setText(part, text) {
    if (part.textContent !== text) part.textContent = text;  // or a screen reader says it again
  }

  function about({ id, time }, drawn) {
    const asked = time && new Date(time).toLocaleString([], DATE_STYLE);
    const words = element("small", {}, [drawn.about, asked].filter(Boolean).join(" · "));
    const button = { action: "deleteAnswer", value: id, className: "small quiet one-click" };
    const remove = element("button", button, "Delete");
    remove.ariaLabel = `Delete the answer to: ${drawn.heading}`;
    return element("div", { className: "about" }, words, remove);
  }

  // `html` is the one piece of markup. It comes from the server, and never from storage.
  function card(item, drawn, isLatest) {
    const body = element("div", { className: "body", innerHTML: drawn.html });
    if (isLatest) {
      const heading = element("h3", { className: "plain" }, drawn.heading);
      return element("article", {}, heading, about(item, drawn), body);
    }
    const gist = element("span", { className: "gist" }, drawn.gist);
    gist.classList.toggle("long", drawn.gist.length > SHORT_GIST);
    if (drawn.isFiction) gist.append(element("small", {}, " fictional"));
    const asked = element("span", { className: "asked" }, drawn.heading);
    const summary = element("summary", {}, asked, " ", gist);
    return element("details", {}, summary, about(item, drawn), body);
  }

  // While an answer streams, its card is made anew, and the folds that were opened stay open.
  function nodeOf(item, drawn, isLatest) {
    const old = cards.get(item.id);
    if (old?.drawn === drawn && old.isLatest === isLatest) return old.node;
    const node = card(item, drawn, isLatest);
    if (old?.isLatest === isLatest) {
      const title = (fold) => fold.firstChild.textContent;
      const opened = [...old.node.querySelectorAll(".fold[open]")].map(title);
      for (const fold of node.querySelectorAll(".fold")) fold.open ||= opened.includes(title(fold));
      if (!isLatest) node.open = old.node.open;
    }
    cards.set(item.id, { node, drawn, isLatest });
    return node;
  }

  // Those that are in place are not touched, so they keep the focus.
  function setChildren(parent, nodes) {
    const wanted = new Set(nodes);
    for (const child of [...parent.children]) if (!wanted.has(child)) child.remove();
    let next = parent.firstChild;
    for (const node of nodes) {
      if (node === next) next = next.nextSibling;
      else parent.insertBefore(node, next);
    }
  }

  const counted = (count) => (count === 1 ? "1 answer" : `${count.toLocaleString()} answers`);

  function drawNotes({ phase, note, pending, deleted }) {
    const undone = deleted.length ? `${counted(deleted.length)} deleted.` : "";
    setText(find("#asking .note span"), note || (pending ? "Working…" : undone));
    find("#asking .note").classList.toggle("failure", Boolean(note) && phase === "failed");
    find("#asking [data-do=undoDelete]").hidden = !undone || Boolean(pending);
    const [storage, unsaved] = [find("#asking .storage"), savedAnswers.unsavedCount()];
    const advice = "Export the thread, or delete older answers or conversations to make room.";
    const loss = `This browser's storage is full, so a reload would lose ${counted(unsaved)}.`;
    setText(storage, unsaved ? `${loss} ${advice}` : "");
    storage.hidden = !unsaved;
  }

  function drawThread(state) {
    find("#workbench").dataset.phase = state.phase;
    const drawnOf = ({ id }) => state.drawn.get(id) ?? WAITING;
    const nodes = state.items.map((item, at) => nodeOf(item, drawnOf(item), at === 0));
    setChildren(find("#findings"), nodes.slice(0, 1));
    setChildren(find("#earlier"), nodes.slice(1));
    find("#thread .toolbar").hidden = !nodes.length;
    setText(find("#thread .toolbar h2"), counted(nodes.length));
    drawNotes(state);
  }

  // The question box goes to the top only if the answer would otherwise be out of sight.
  function scrollToAnswer() {
    requestAnimationFrame(() => {
      const isHidden = find("#findings").getBoundingClientRect().top > 0.6 * innerHeight;
      if (isHidden) find("#question").scrollIntoView({ block: "start" });
    });
  }

  return {
    ready, drawThread, scrollToAnswer,
    draft: () => find("#question textarea").value,
    setDraft: (text) => type(find("#question textarea"), text),
    pasted: () => find("#pasted textarea").value,
    setPasted: (text) => type(find("#pasted textarea"), text),
    scope: () => ({ section: find("#asking select").value, pages: find("#asking input").value }),
    announce: (text) => setText(find("#thread .unseen"), text),
    focusUndo: () => find("#asking [data-do=undoDelete]").focus(),
    focusThread: () => find("#thread .toolbar button").focus(),
  };
})();
