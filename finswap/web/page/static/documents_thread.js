// The thread's state, and every action that changes it. Each action ends by drawing.
window.finswapDocuments = (() => {
  const BUSY = "An answer is being written. Wait for it, or press Stop.";
  const BROKEN = "The server could not answer. Try again.";
  const [DELETED, OWN] = ["documents-deleted", "documents-own"];
  const state = {
    phase: "idle",     // a Phase of phase.py
    items: [],         // from `ordered`
    ownId: null,       // of the last entry that was asked in this browser tab
    drawn: new Map(),  // by id: what thread.py made of an entry, and the `text` that it was made of
    pending: null,     // what was asked, until the server has taken it
    liveId: null,      // of the entry that is being written
    owesBase: false,   // whether the bare base was asked for meanwhile
    note: "",
    deleted: [],       // the [id, text] of each entry that Undo brings back
  };
  const port = documentCalls.port(receive);
  const running = () => state.phase === "running";
  let drawControls = () => {};
  let shownAsRunning = false;

  function draw() {
    documentView.drawThread(state);
    if (shownAsRunning !== running()) drawControls();  // which calls `questionBox`
    shownAsRunning = running();
  }

  function questionBox() {
    return { __type__: "update", submit_btn: !running() && "Ask", stop_btn: running() && "Stop" };
  }

  // A follow-up follows the first. What another tab asks must not take that place.
  function ordered() {
    const isOwn = ({ id }) => id === state.ownId;
    return savedAnswers.all().sort((a, b) => isOwn(b) - isOwn(a));
  }

  // Show the thread as it is stored. The server draws the entries that are new or have changed.
  async function sync() {
    state.items = ordered();
    draw();
    const isStale = ({ id, text }) => id !== state.liveId && state.drawn.get(id)?.text !== text;
    const stale = state.items.filter(isStale);
    if (!stale.length) return;
    const entries = stale.map((item) => item.entry);
    const { drawn, problem } = await documentCalls.call("draw_entries", { entries });
    if (problem) state.note ||= problem;
    const texts = new Map(state.items.map(({ id, text }) => [id, text]));
    drawn?.forEach((one, at) => {
      const { id, text } = stale[at];
      if (id !== state.liveId && texts.get(id) === text) state.drawn.set(id, { ...one, text });
    });
    draw();
  }

  function setDeleted(deleted) {
    state.deleted = deleted;
    keptValues.set(DELETED, deleted, { thisTabOnly: true });
  }

  // `order` has some fields of a Question in asking.py. `draft` is what it uses up of the box.
  function ask(order, draft = "") {
    if (running()) {
      const isSecondPress = order.text === state.pending?.text;
      if (!isSecondPress) state.note = BUSY;
    } else {
      Object.assign(state, { phase: "running", note: "", pending: { text: order.text, draft } });
      const latest = state.items[0]?.entry;
      port.start({ ...documentFiles.sources(), ...documentView.scope(), ...order, latest });
    }
    draw();
  }

  // A question stays in its box until now, so that a refusal or a lost server loses nothing.
  function accept({ text, draft }) {
    const typed = documentView.draft();
    if (draft && typed.startsWith(draft)) documentView.setDraft(typed.slice(draft.length));
    state.pending = null;
    if (text) setDeleted([]);
    documentView.scrollToAnswer();
  }

  // An update of asking.py.
  function receive({ phase, entry, drawn, note, checkFiles }) {
    if (!running()) return;
    if (entry) {
      const text = JSON.stringify(entry);
      savedAnswers.write(entry.id, text);
      state.drawn.set(entry.id, { ...drawn, text: phase === "running" ? null : text });
      if (state.liveId !== entry.id) {
        state.liveId = state.ownId = entry.id;
        keptValues.set(OWN, entry.id, { thisTabOnly: true });
        state.items = ordered();
      }
      if (state.pending) accept(state.pending);
    }
    if (phase === "running") return draw();
    if (checkFiles) documentFiles.refresh();
    if (drawn) documentView.announce(`${drawn.heading} ${drawn.gist}`);
    const owesBase = state.owesBase && phase === "idle";
    rest(phase, note);
    switchBase(owesBase);
  }

  function rest(phase, note = "") {
    Object.assign(state, { phase, note, pending: null, liveId: null, owesBase: false });
    sync();
  }

  // End the run from this side, which needs no server.
  function cutShort(phase, note) {
    if (!running()) return;
    port.halt();
    const live = savedAnswers.all().find(({ id }) => id === state.liveId);
    if (live) savedAnswers.write(live.id, JSON.stringify({ ...live.entry, phase }));
    rest(phase, live && phase === "stopped" ? "" : note);
  }

  function send() {
    const text = documentView.draft();
    if (text.trim()) ask({ text }, text);
  }

  // The latest answer stays as it is, and gets the bare base's beside it once it is finished.
  function switchBase(isOn) {
    state.owesBase = isOn && running();
    if (isOn && !running() && state.items.length) ask({ adds_base: true });
  }

  function remove(isDoomed) {
    if (state.liveId && isDoomed(state.liveId)) cutShort("stopped", "");
    const doomed = savedAnswers.all().filter(({ id }) => isDoomed(id));
    savedAnswers.remove(doomed.map(({ id }) => id));
    setDeleted([...state.deleted, ...doomed.map(({ id, text }) => [id, text])]);
    state.note = "";
    sync();
    documentView.focusUndo();
  }

  function undoDelete() {
    for (const [id, text] of state.deleted) savedAnswers.write(id, text);
    setDeleted([]);
    state.note = "";
    sync();
    documentView.focusThread();
  }

  async function exportThread(button) {
    const entries = savedAnswers.all().map((item) => item.entry).reverse();
    const thread = { entries, kind: button.value };
    const { problem, notices = [] } = await documentCalls.download(button, "export", thread);
    state.note = problem ?? notices.join(" ");
    draw();
  }

  async function start(server, example, exampleQuestion, onDraw) {
    documentCalls.connect(server);
    await documentView.ready();
    drawControls = onDraw;
    const deleted = keptValues.get(DELETED);
    state.deleted = Array.isArray(deleted) ? deleted.filter(Array.isArray) : [];
    state.ownId = keptValues.get(OWN);
    savedAnswers.onChange(sync);
    documentFiles.start(example, exampleQuestion);
    documentGrid.start();
    sync();
  }

  documentActions.add({
    suggest: (button) => ask({ text: button.textContent, section: "", pages: "" }),
    deleteAnswer: (button) => remove((id) => id === button.value),
    clearThread: () => remove(() => true),
    undoDelete,
    exportThread,
  });

  return {
    start, questionBox, send, switchBase,
    connect: port.connect,
    receive: port.receive,
    stop: () => cutShort("stopped", "Stopped."),
    fail: () => cutShort("failed", BROKEN),
  };
})();
