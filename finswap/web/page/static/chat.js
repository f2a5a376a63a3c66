// The chat tab's one state, and every action that changes it. Each action ends by drawing.
window.finswapChat = (() => {
  const BUSY = "A reply is being written. Wait for it, or press Stop.";
  const BROKEN = "The server could not answer. Try again.";
  const state = {
    phase: "idle",   // a Phase of phase.py: idle, running, stopped or failed
    chat: null,      // the open conversation, as chat_store.js saves it
    messages: [],    // its HTML, which the server writes
    ticket: 0,       // the number of the latest request; an update for any other is dropped
    pending: null,   // what was asked, until the server has taken it
    note: "",
    deleted: null,   // the conversation that "Undo delete" brings back
    listStale: true, // whether the list of saved conversations must be drawn again
  };
  let connect;
  const port = new Promise((resolve) => { connect = resolve; });  // PORT, in chat.py
  const running = () => state.phase === "running";

  function draw() {
    port.then((events) => {
      chatView.draw(state);
      events.draw();  // which calls `controls`
    });
  }

  // Updates for the chat, the message box, New chat and the list of saved conversations.
  function controls() {
    const update = (props) => ({ __type__: "update", ...props });
    const saved = { interactive: !running() };
    if (state.listStale) {
      saved.choices = savedChats.choices();
      saved.value = saved.choices.some(([, id]) => id === state.chat.id) ? state.chat.id : null;
      state.listStale = false;
    }
    return [
      update({ value: state.messages }),
      update({ submit_btn: !running(), stop_btn: running() }),
      update({ interactive: !running() }),
      update(saved),
    ];
  }

  function setChat(chat) {
    if (chat.id !== state.chat?.id) state.listStale = true;
    state.chat = chat;
    keptValues.set("open", chat.id);
  }

  function setDeleted(chat) {
    state.deleted = chat;
    keptValues.set("deleted", chat, { thisTabOnly: true });
  }

  // Leave any reply that is being written, and have the conversation shown as it now is.
  function rest(phase, note = "") {
    Object.assign(state, { phase, note, pending: null, listStale: true });
    state.ticket += 1;
    const request = { ticket: state.ticket, conversation: state.chat };
    port.then((events) => events.transcribe(request));
    draw();
  }

  function open(chat) {
    chatView.closeEditor();
    setChat(chat);
    state.messages = [];
    rest("idle");
  }

  // `question` has the `text` and `replaces` of a Question in chat_reply.py.
  // `draft` is the part of the message box that it uses up.
  function ask(question, draft = "") {
    if (running()) {
      if (!state.pending) state.note = BUSY;  // otherwise this is only a second press of Enter
    } else {
      Object.assign(state, { phase: "running", note: "", pending: { question, draft } });
      state.ticket += 1;
      port.then((events) => events.readSettings());  // which calls `submit`
    }
    draw();
  }

  function submit(choices) {
    if (!state.pending) return;
    const question = { ...state.pending.question, conversation: state.chat, ...choices };
    const request = { ticket: state.ticket, question };
    port.then((events) => events.ask(request));
  }

  // A message stays where it was typed until now, so that a refusal or a lost server loses nothing.
  function accept({ question, draft }) {
    const typed = chatView.draft();
    if (draft && typed.startsWith(draft)) chatView.setDraft(typed.slice(draft.length));
    if (question.replaces !== undefined) chatView.closeEditor();
    Object.assign(state, { pending: null, listStale: true });
    setDeleted(null);
    chatView.scrollToEnd();
  }

  // An update of chat_reply.py, with its request's ticket.
  function receive(update) {
    if (update?.ticket !== state.ticket) return;
    const { messages, turns, phase = state.phase, note } = update;
    if (turns) setChat(savedChats.change(state.chat, turns));
    if (turns && state.pending) accept(state.pending);
    if (running() && phase !== "running") {
      Object.assign(state, { pending: null, note: "", listStale: true });
    }
    Object.assign(state, { messages, phase, note: note ?? state.note });
    draw();
  }

  function start(leftOpen) {
    if (leftOpen) savedChats.adopt(leftOpen);
    state.deleted = keptValues.get("deleted");
    savedChats.onListChange(() => {
      state.listStale = true;
      draw();
    });
    open(savedChats.read(keptValues.get("open") ?? leftOpen?.id) ?? savedChats.blank());
  }

  function send() {
    const text = chatView.draft();
    if (text) ask({ text }, text);
  }

  function stop() {
    if (running()) rest("stopped");
  }

  function fail() {
    if (running()) rest("failed", BROKEN);
  }

  // Take back the last message, and put it in the box before any draft.
  function undo() {
    const { turns } = state.chat;
    const last = turns.findLastIndex((turn) => turn.role === "user");
    if (running() || last < 0) return;
    chatView.closeEditor(last);
    chatView.setDraft([turns[last].text, chatView.draft()].filter(Boolean).join("\n\n"));
    setChat(savedChats.change(state.chat, turns.slice(0, last)));
    state.messages = state.messages.slice(0, last);
    rest("idle");
  }

  function openSaved(id) {
    if (id && id !== state.chat.id) open(savedChats.read(id) ?? state.chat);
  }

  function deleteOpen() {
    const saved = savedChats.read(state.chat.id);  // another tab may have added to it
    setDeleted(saved?.saved_at > state.chat.saved_at ? saved : state.chat);
    savedChats.remove(state.chat.id);
    open(savedChats.blank());
  }

  function undoDelete() {
    const chat = state.deleted;
    savedChats.write(chat);
    setDeleted(null);
    open(chat);
  }

  return {
    connect, start, controls, submit, receive, fail,
    send, stop, undo, openSaved, deleteOpen, undoDelete,
    retry: () => ask({}),
    edit: (replaces, text) => ask({ text, replaces }),
    tryExample: (text) => ask({ text }),
    startNew: () => open(savedChats.blank()),
    download: (kind) => chatExport.download(state.chat, kind),
    textOf: (turn) => state.chat?.turns[turn]?.text,
  };
})();
