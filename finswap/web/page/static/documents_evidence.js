// The dialog that shows a figure or a quote in its file. citing.py makes what opens it.
(() => {
  const { element } = documentActions;
  const find = (selector) => document.querySelector(`#evidence ${selector}`);
  const state = { exhibits: [], chosen: 0, page: 1, pages: 0, requests: 0 };

  function scrollToMark() {
    const [sheet, mark] = [find(".sheet"), find(".place") ?? find(".sheet > :not(.fold) mark")];
    sheet.scrollTo(0, 0);
    if (!mark) return;
    const [outer, inner] = [sheet.getBoundingClientRect(), mark.getBoundingClientRect()];
    // Sideways no further than is needed, so that the most of a row's label stays in view.
    const lines = [mark, ...sheet.querySelectorAll(".place")];
    const left = Math.min(...lines.map((line) => line.getBoundingClientRect().left));
    const across = Math.min(inner.right - outer.right + 32, left - outer.left - 8);
    const down = inner.top - outer.top - Math.max((outer.height - inner.height) / 2, 16);
    sheet.scrollTo(across, down);
  }

  function drawFrame() {
    const { exhibits, chosen, page, pages } = state;
    const { title, cite } = exhibits[chosen];
    find("h2").textContent = `${cite.file.name}, page ${page}${pages > 1 ? ` of ${pages}` : ""}`;
    find("header p").textContent = page === cite.place.page ? title : "";
    find(".exhibits").querySelectorAll("button").forEach((button, at) => {
      button.ariaPressed = String(at === chosen && page === cite.place.page);
    });
    for (const button of find("nav").querySelectorAll("[data-do=turnPage]")) {
      const next = page + Number(button.value);
      button.ariaDisabled = String(next < 1 || next > pages);  // `disabled` would drop the focus
    }
  }

  async function show(page) {
    const request = ++state.requests;
    const { file, place } = state.exhibits[state.chosen].cite;
    state.page = page;
    drawFrame();
    find(".sheet").ariaBusy = "true";
    find(".note").textContent = "Opening…";
    const cite = { file, place: page === place.page ? place : { page } };
    const look = { visitor: documentFiles.visitor(), cite };
    const answer = await documentCalls.call("evidence", look);
    if (request !== state.requests) return;
    find(".sheet").innerHTML = answer.html ?? "";
    find(".sheet").ariaBusy = null;
    find(".note").textContent = answer.problem ?? answer.note;
    find("[data-do=fitPage]").hidden = !find(".picture");
    state.pages = answer.pages ?? state.pages;
    if (answer.problem) documentFiles.refresh();
    drawFrame();
    scrollToMark();
  }

  function choose(chosen) {
    Object.assign(state, { chosen, pages: 0 });
    show(state.exhibits[chosen].cite.place.page);
  }

  function open(exhibits) {
    state.exhibits = exhibits;
    const chip = { action: "chooseExhibit", className: "chip" };
    const button = ({ name }, at) => element("button", { ...chip, value: at }, name);
    find(".exhibits").replaceChildren(...(exhibits.length > 1 ? exhibits.map(button) : []));
    find(".sheet").replaceChildren();
    find("[data-do=fitPage]").hidden = true;
    find(".sheet").closest("dialog").showModal();
    choose(0);
  }

  document.addEventListener("click", ({ target, detail }) => {
    const opener = target.closest("#workbench [data-exhibits]");
    const exhibits = opener ? JSON.parse(opener.dataset.exhibits) : [];
    if (exhibits.length) open(exhibits);
    // On the backdrop, but not as the second half of a double click on what opened it.
    else if (target.id === "evidence" && detail === 1) target.close();
  });

  documentActions.add({
    closeEvidence: (button) => button.closest("dialog").close(),
    chooseExhibit: (button) => choose(Number(button.value)),
    turnPage: (button) => {
      if (button.ariaDisabled !== "true") show(state.page + Number(button.value));
    },
    fitPage: (button) => {
      button.ariaPressed = String(find(".sheet").classList.toggle("fitted"));
      scrollToMark();
    },
  });
})();
