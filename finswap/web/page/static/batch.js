// The batch tab's download panel. batch_download.py says what it is for, and what it is sent.
window.finswapBatch = (() => {
  const OWN_RUN = "batch-run";
  const WATCH_MILLISECONDS = 2000;
  const PATIENCE_MILLISECONDS = 30000;  // a large workbook takes a while to write

  let panel = null;
  let server = null;
  let news = { run: null, isEarlier: false };  // the latest from the server
  let spare = null;  // a run that only this browser has, while the server shows none
  let isLost = false;  // whether the server has stopped answering for the run
  let copy = { id: null, lines: new Map() };  // what this page was sent, by place

  const ownRunId = () => keptValues.get(OWN_RUN);

  function receive(value) {
    if (!value) return findSpare();
    const { lines, ...rest } = JSON.parse(value);
    news = rest;
    isLost = false;
    if (!news.run) return findSpare();
    if (copy.id !== news.run.id) copy = { id: news.run.id, lines: new Map() };
    const added = lines.filter(([place, line]) => copy.lines.get(place) !== line);
    for (const [place, line] of added) copy.lines.set(place, line);
    if (added.length) batchStore.save(news.run, added);
    keptValues.set(OWN_RUN, news.run.id, { thisTabOnly: true });
    draw();
  }

  async function findSpare() {
    const runs = (await batchStore.latest()).filter((run) => run.finished > 0);
    spare = runs.find((run) => run.id === ownRunId()) ?? runs[0] ?? null;
    draw();
  }

  function note() {
    if (isLost) {
      const kept = news.run.finished ? ` This browser has kept ${news.run.progress}.` : "";
      return `The server no longer answers for this run.${kept}`;
    }
    if (news.run || !spare) return "";
    return `This browser has kept ${spare.progress} of an earlier run: ${spare.caption}. ` +
      "Upload the download to do any that are left.";
  }

  function draw() {
    const run = news.run ?? spare;
    const isEarlier = news.isEarlier || run?.id !== ownRunId();
    const [notice, save, remove] = panel.querySelectorAll(".notice, .save, .delete");
    notice.textContent = note();
    notice.hidden = !note();
    save.textContent = isEarlier ? "Download the earlier results" : "Download the results";
    save.hidden = !run?.finished;
    save.classList.toggle("earlier", isEarlier);
    remove.hidden = Boolean(news.run) || !spare;
    panel.closest("#batch-results").classList.toggle("lost", isLost);
  }

  // The answer of a function on the server, or nothing if there is none in time.
  function ask(name, id) {
    const tooLate = new Promise((resolve) => setTimeout(resolve, PATIENCE_MILLISECONDS));
    return Promise.race([server[name](id).catch(() => null), tooLate]);
  }

  async function spareCopy(id) {
    const sent = copy.id === id ? copy.lines : [];
    const byPlace = new Map([...(await batchStore.linesOf(id)), ...sent]);
    const lines = [...byPlace].sort((a, b) => a[0] - b[0]).map(([, line]) => line);
    return new Blob(["\ufeff", ...lines], { type: "text/csv" });  // the mark tells Excel of UTF-8
  }

  async function download({ target: button }) {
    const run = news.run ?? spare;
    button.disabled = true;
    try {
      const file = isLost ? null : await ask("result_file", run.id);
      if (file?.base64) {
        const bytes = Uint8Array.from(atob(file.base64), (letter) => letter.charCodeAt(0));
        finswapPage.saveAs(file.name, new Blob([bytes]));
      } else {
        finswapPage.saveAs(run.name, await spareCopy(run.id));
      }
    } finally {
      button.disabled = false;
    }
  }

  async function deleteSpare() {
    await batchStore.forget(spare.id);
    await findSpare();
  }

  // A page that has lost its server gets no last update, and would look busy for ever.
  async function watchServer() {
    const asked = news;
    if (asked.run?.isRunning) {
      const isKept = (await ask("is_kept", asked.run.id)) === true;
      isLost = !isKept && asked === news;
      draw();
    }
    setTimeout(watchServer, WATCH_MILLISECONDS);
  }

  function mount(element, props, serverFunctions, watch) {
    if (!panel) setTimeout(watchServer, WATCH_MILLISECONDS);
    panel = element;
    server = serverFunctions;
    panel.querySelector(".save").addEventListener("click", download);
    panel.querySelector(".delete").addEventListener("click", deleteSpare);
    watch("value", () => receive(props.value));
    receive(props.value);
  }

  // On a phone the results lie below the form, out of sight.
  function scrollToNews() {
    const first = document.querySelector("#batch-view :is(.notice, .status)");
    first?.scrollIntoView({ block: "nearest" });
  }

  return { mount, ownRunId, scrollToNews };
})();
