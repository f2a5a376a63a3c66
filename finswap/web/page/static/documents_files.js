// The tab's files: which are open, what the server says of them, and the example.
window.documentFiles = (() => {
  const [VISITOR, FILES] = ["documents-visitor", "documents-files"];
  const EXAMPLE_LEFT = "The fictional report was put away, so as not to mix it with your own.";
  const TYPING_MILLISECONDS = 700;
  const CHECK_MILLISECONDS = 5 * 60 * 1000;
  const state = {
    files: [],         // each a FileName of record.py
    told: {},          // the latest from `describe`, in overview_view.py
    isReading: false,
    isAsking: false,   // whether the example may take the place of the visitor's own
    note: "",
  };
  let example = null;
  let exampleQuestion = "";
  let secret = null;
  let requests = 0;
  let typing = null;

  // Whoever has this can reach the visitor's files, so it goes nowhere but to the server.
  function visitor() {
    if (secret) return secret;
    const kept = keptValues.get(VISITOR);
    const bytes = [...crypto.getRandomValues(new Uint8Array(16))];
    const isSound = typeof kept === "string" && /^[0-9a-f]{32}$/.test(kept);
    secret = isSound ? kept : bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
    keptValues.set(VISITOR, secret);
    return secret;
  }

  const pasted = () => documentView.pasted();
  const sources = () => ({ visitor: visitor(), files: state.files, pasted: pasted() });
  const ownFiles = () => state.files.filter(({ id }) => id !== example.id);
  const hasExample = () => ownFiles().length < state.files.length;

  function isSaved() {
    const hasFiles = JSON.stringify(keptValues.get(FILES) ?? []) === JSON.stringify(state.files);
    return hasFiles && (keptValues.get("pasted") ?? "") === pasted();
  }

  function draw() {
    const more = { isSaved: isSaved(), displaced: state.isAsking && displaced() };
    documentShelf.draw({ ...state, ...more, exampleId: example.id });
  }

  async function refresh() {
    const request = ++requests;
    const told = await documentCalls.call("describe", sources());
    if (request !== requests) return;
    // A check that fails leaves the overview in place, unless that is of other files.
    state.told = told.problem && !state.isReading ? { ...state.told, problem: told.problem } : told;
    state.isReading = false;
    draw();
  }

  function open(files, note = "") {
    state.files = files;
    const isMixed = hasExample() && displaced();
    if (isMixed) state.files = ownFiles();
    Object.assign(state, { isReading: true, note: isMixed ? EXAMPLE_LEFT : note });
    state.isAsking &&= Boolean(displaced());
    keptValues.set(FILES, state.files);
    draw();
    refresh();
  }

  // An upload takes the place of the same content, and of a file of its name that is gone.
  function receive(update) {
    if (!update?.added?.length) return;
    const added = [...new Map(update.added.map((file) => [file.id, file])).values()];
    const gone = state.told.gone ?? [];
    const replaces = ({ id, name }, old) =>
      id === old.id || (name === old.name && gone.includes(old.id));
    const kept = state.files.filter((old) => !added.some((file) => replaces(file, old)));
    state.told = { ...state.told, gone: gone.filter((id) => !added.some((file) => file.id === id)) };
    open([...kept, ...added]);
  }

  function pastedChanged() {
    if (!example) return;  // the tab has not been opened yet
    clearTimeout(typing);
    if (pasted().trim() && hasExample()) open(state.files);
    else typing = setTimeout(() => open(state.files, state.note), TYPING_MILLISECONDS);
  }

  function displaced() {
    const count = ownFiles().length;
    const files = count === 1 ? ownFiles()[0].name : count > 1 && `your ${count} files`;
    return [files, pasted().trim() && "your pasted text"].filter(Boolean).join(" and ");
  }

  function tryExample() {
    if (!displaced()) return replaceWithExample();
    state.isAsking = true;
    draw();
    documentShelf.focusChoice();
  }

  function replaceWithExample() {
    if (pasted()) documentView.setPasted("");
    if (!documentView.draft().trim()) documentView.setDraft(exampleQuestion);
    open([example]);
    documentShelf.focusExample();
  }

  function keepOwn() {
    state.isAsking = false;
    draw();
    documentShelf.focusExample();
  }

  function remove(isDoomed) {
    open(state.files.filter((file) => !isDoomed(file)));
    documentShelf.focusUpload();
  }

  async function saveStatements(button) {
    const { problem, notices } = await documentCalls.download(button, "statements", sources());
    state.note = problem ?? notices?.join("\n") ?? "";
    draw();
    if (problem) refresh();
  }

  function start(exampleFile, question) {
    [example, exampleQuestion] = [{ ...exampleFile }, question];
    const kept = keptValues.get(FILES);
    const isSound = (file) => typeof file?.name === "string" && /^[0-9a-f]{64}$/.test(file.id);
    open(Array.isArray(kept) ? kept.filter(isSound) : []);
    // Files go after an hour, and the list should say so before a question fails.
    const check = () => { if (!document.hidden && ownFiles().length) refresh(); };
    setInterval(check, CHECK_MILLISECONDS);
    document.addEventListener("visibilitychange", check);
  }

  documentActions.add({
    replaceWithExample, keepOwn, saveStatements,
    removeFile: (button) => remove(({ id }) => id === button.value),
    removeFiles: () => remove(() => true),
  });

  return { start, visitor, sources, refresh, receive, pastedChanged, tryExample };
})();
