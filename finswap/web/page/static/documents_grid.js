// The grid of questions. Its cells are on the server, in workbench/grid.py.
window.documentGrid = (() => {
  const [ID, QUESTIONS] = ["documents-grid", "documents-grid-questions"];
  const BROKEN = "The run broke off: the server was too busy, or it failed.";
  const find = (selector) => document.querySelector(`#grid ${selector}`);
  const state = { id: null, phase: "idle", note: "", html: "", finished: 0, total: 0, progress: "" };
  const port = documentCalls.port((update) => {
    if (update.checkFiles) documentFiles.refresh();
    if (running()) change(update);
  });
  const running = () => state.phase === "running";
  const name = () => ({ visitor: documentFiles.visitor(), id: state.id });
  let drawnHtml = "";

  function status() {
    const { phase, note, progress, finished, total } = state;
    const left = phase === "stopped" && finished < total && "Stopped. Run it again to do the rest";
    return [progress, note || left].filter(Boolean).join(" · ");
  }

  function drawCells() {
    const across = find(".wide")?.scrollLeft ?? 0;
    find(".cells").innerHTML = drawnHtml = state.html;
    find(".wide")?.scrollTo(across, 0);
  }

  function change(update) {
    Object.assign(state, update);
    keptValues.set(ID, state.id, { thisTabOnly: true });
    const [run, stop] = [find("[data-do=runGrid]"), find("[data-do=stopGrid]")];
    const hadFocus = [run, stop].includes(document.activeElement);
    [run.disabled, stop.disabled] = [running(), !running()];
    if (hadFocus) (running() ? stop : run).focus({ preventScroll: true });
    find("textarea").readOnly = running();
    find("[data-do=saveGrid]").hidden = !state.finished;
    const bar = { hidden: !running(), max: state.total || 1, value: state.finished };
    Object.assign(find("progress"), bar);
    if (find(".progress").textContent !== status()) find(".progress").textContent = status();
    find(".progress").className = state.phase === "failed" ? "progress notice failure" : "progress";
    if (drawnHtml !== state.html) drawCells();
  }

  // The last cells to be finished may not have arrived.
  async function fetchCells() {
    if (!state.id) return;
    const { problem, phase, note, ...cells } = await documentCalls.call("find_grid", name());
    if (running()) return;
    if (problem) change({ phase: "failed", note: problem });
    else change(state.phase === "failed" ? cells : { phase, ...cells });
  }

  function runGrid() {
    if (running()) return;
    change({ phase: "running", note: "Waiting for its turn" });
    port.start({ ...documentFiles.sources(), id: state.id, text: find("textarea").value });
  }

  function cutShort(phase, note) {
    if (!running()) return;
    port.halt();
    change({ phase, note });
    fetchCells();
  }

  async function saveGrid(button) {
    const { problem } = await documentCalls.download(button, "grid_file", name());
    if (problem) change(running() ? { note: problem } : { phase: "failed", note: problem });
  }

  function start() {
    const [id, questions] = [keptValues.get(ID), keptValues.get(QUESTIONS)];
    if (typeof questions === "string") find("textarea").value = questions;
    find("textarea").oninput = ({ target }) => keptValues.set(QUESTIONS, target.value);
    state.id = typeof id === "string" ? id : null;
    find("details").open = Boolean(state.id);
    fetchCells();
  }

  documentActions.add({ runGrid, saveGrid, stopGrid: () => cutShort("stopped", "") });

  const { connect, receive } = port;
  return { start, connect, receive, fail: () => cutShort("failed", BROKEN) };
})();
