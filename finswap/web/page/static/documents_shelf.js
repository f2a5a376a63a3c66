// Draws what depends on the files: their list, the overview, the suggestions and the sections.
window.documentShelf = (() => {
  const { element } = documentActions;
  const GONE = "No longer on the server. Add it again to ask about it.";
  const UNSAVED = "This browser's storage is full or off, so a reload would lose these documents.";
  const PASTED = "Pasted text";
  const find = (selector) => document.querySelector(selector);
  const line = (className, ...children) => element("div", { className }, ...children);
  const drawnFrom = new WeakMap();

  // Drawing a part again would lose its focus and close its folds, so only a change does that.
  function update(selector, source, fill) {
    const [part, text] = [find(selector), JSON.stringify(source)];
    if (drawnFrom.get(part) !== text) fill(part);
    drawnFrom.set(part, text);
  }

  function rowsOf({ files, told, isReading, exampleId }) {
    const { read = [], gone = [] } = told;
    const rows = files.map(({ id, name }) => {
      const known = read.find((one) => one.id === id && one.name !== PASTED);
      const otherwise = isReading ? "Reading…" : told.problem ? "" : "Not read";
      if (gone.includes(id)) return { id, name, filing: GONE, isGone: true };
      return { id, name, filing: otherwise, ...known, isFiction: id === exampleId };
    });
    const text = read.find(({ name }) => name === PASTED);
    return text ? [...rows, { ...text, id: null }] : rows;
  }

  function row({ id, name, pages, filing, isGone, isFiction }) {
    const title = pages ? line("read", `${name}: ${pages}`) : line("name", name);
    const about = line("filing", isFiction ? `Fictional · ${filing}` : filing);
    const item = element("li", { className: isGone ? "gone" : "" }, line("", title, about));
    const remove = { action: "removeFile", value: id, ariaLabel: `Remove ${name}`, title: "Remove" };
    if (id) item.append(element("button", { ...remove, className: "cross one-click" }, "×"));
    return item;
  }

  function drawList(state) {
    const { told, files, displaced } = state;
    const rows = rowsOf(state);
    update("#shelf .files", rows, (list) => list.replaceChildren(...rows.map(row)));
    const faults = [...(told.faults ?? []), told.problem, !state.isSaved && UNSAVED].filter(Boolean);
    const notice = (fault) => line("notice failure", fault);
    update("#shelf .faults", faults, (part) => part.replaceChildren(...faults.map(notice)));
    update("#shelf .shelf-note", state.note, (part) => part.replaceChildren(state.note));
    find("#shelf .confirm").hidden = !displaced;
    const warning = `The fictional report would take the place of ${displaced}. Your answers stay.`;
    find("#displaced").textContent = displaced ? warning : "";
    find("#shelf [data-do=saveStatements]").hidden = !told.hasStatements;
    find("#shelf [data-do=removeFiles]").hidden = files.length < 2;
  }

  function drawSections(select, sections) {
    const chosen = select.value;
    const groups = sections.flatMap(({ label, titles }) => {
      const options = titles.map((title) => new Option(title, title));
      return label ? element("optgroup", { label }, ...options) : options;
    });
    select.replaceChildren(new Option("Every section", ""), ...groups);
    select.value = sections.some(({ titles }) => titles.includes(chosen)) ? chosen : "";
    select.parentElement.hidden = !sections.length;
  }

  function draw(state) {
    drawList(state);
    const { read = [], overview = "", questions = [], sections = [] } = state.told;
    find("#workbench").classList.toggle("reading", state.isReading);
    find("#overview .hint").hidden = read.length > 0;
    update("#overview .companies", overview, (part) => { part.innerHTML = overview; });
    const chip = (text) => element("button", { action: "suggest", className: "chip one-click" }, text);
    update("#asking .suggestions", questions, (row) => row.replaceChildren(...questions.map(chip)));
    update("#asking select", sections, (select) => drawSections(select, sections));
    update("#asking input", read.map(({ id }) => id), (pages) => { pages.value = ""; });
    find("#asking .scope").hidden = !read.length;
  }

  return {
    draw,
    focusChoice: () => find("#shelf [data-do=keepOwn]").focus(),
    focusExample: () => find("#try-example").focus({ preventScroll: true }),
    focusUpload: () => find("#filings button")?.focus({ preventScroll: true }),
  };
})();
