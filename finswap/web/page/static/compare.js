// The compare tab's example prompt, and the chances behind a shaded word.
window.finswapCompare = (() => {
  // An example that suits the chosen models, unless the box holds the visitor's own words.
  // `examples` has each model's list, by id.
  function example(examples, chosen, text) {
    const suitable = (chosen ?? []).flatMap((model) => examples[model]);
    const isOwn = text && !Object.values(examples).flat().includes(text);
    const adapter = chosen?.find((model) => model.includes("/") && examples[model].length);
    const best = adapter ? examples[adapter] : suitable;
    return isOwn || best.length === 0 || best.includes(text) ? { __type__: "update" } : best[0];
  }

  function showChances({ target }) {
    const word = target.closest?.(".shifts [title]");
    if (!word) return;
    const shifts = word.closest(".shifts");
    shifts.querySelector(".chosen")?.classList.remove("chosen");
    word.classList.add("chosen");
    shifts.querySelector(".chances").textContent = `“${word.textContent.trim()}”: ${word.title}`;
  }

  for (const event of ["click", "mouseover", "focusin"]) {
    document.addEventListener(event, showChances);
  }

  return { example };
})();
