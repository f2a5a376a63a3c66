// All that depends on the elements of Gradio's chat and text box. It holds no state.
window.chatView = (() => {
  const EDITOR = "#chat textarea";
  const EDITOR_BUTTONS = "#chat .message-row:has(textarea) + .message-buttons button";
  // A message's first button is Copy. The others are Retry, Undo and Edit.
  const ACTIONS = "#chat .message-row:not(:has(textarea)) + .message-buttons button ~ button";
  const find = (selector) => document.querySelector(selector);
  const findAll = (selector) => document.querySelectorAll(selector);

  function type(box, text) {
    box.value = text;
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const draft = () => find("#composer textarea").value;
  const setDraft = (text) => type(find("#composer textarea"), text);

  const editedTurn = () => Number(find(EDITOR)?.dataset.turn);

  // Close the Edit box, if it is on this turn or a later one.
  function closeEditor(firstTurn = 0) {
    if (editedTurn() >= firstTurn) find(`${EDITOR_BUTTONS}:last-child`).click();
  }

  function scrollToEnd() {
    const log = find("#chat [role=log]");
    requestAnimationFrame(() => log.scrollTo(0, log.scrollHeight));
  }

  function draw({ phase, note, deleted }) {
    find("#main").dataset.phase = phase;
    const text = note || (deleted ? "Conversation deleted." : "");
    const words = find("#chat-note span");
    if (words.textContent !== text) words.textContent = text;
    find("#chat-note button").hidden = !deleted;
    lockActions();
  }

  function lockActions() {
    const running = find("#main")?.dataset.phase === "running";
    for (const button of findAll(ACTIONS)) button.disabled = running;
  }

  // Gradio copies, edits and reads out the HTML that it was given. These put the text in its place.
  const turnOf = (html) => /^<div data-turn="(\d+)">/.exec(html)?.[1];
  const trueText = (html) => finswapChat.textOf(turnOf(html)) ?? html;

  if (navigator.clipboard) {
    const write = navigator.clipboard.writeText.bind(navigator.clipboard);
    navigator.clipboard.writeText = (text) => write(trueText(text));
  }

  function fillEditor() {
    const box = find(`${EDITOR}:not([data-turn])`);
    if (!box) return;
    box.dataset.turn = turnOf(box.value);
    box.setAttribute("aria-label", "Your message");
    box.addEventListener("input", () => {
      box.style.height = "auto";
      box.style.height = `${box.scrollHeight}px`;
    });
    type(box, trueText(box.value));
    box.focus();
  }

  function nameMessages() {
    for (const message of findAll("#chat [data-testid=user], #chat [data-testid=bot]")) {
      const author = message.querySelector(".author")?.textContent ?? "You";
      const body = message.querySelector(".answer") ?? message.querySelector(".plain");
      const name = `${author || "Reply"}: ${body?.textContent.trim() ?? ""}`;
      if (message.getAttribute("aria-label") !== name) message.setAttribute("aria-label", name);
    }
  }

  new MutationObserver(() => {
    fillEditor();
    nameMessages();
    lockActions();
  }).observe(document, { childList: true, subtree: true, attributeFilter: ["aria-label"] });

  // Gradio would change the chat on these clicks before anything could refuse them, or would tell
  // only the server what was clicked.
  const CLICKS = {
    "#chat > .wrapper > .icon-button-wrapper button": () => finswapChat.deleteOpen(),
    "#chat-note button": () => finswapChat.undoDelete(),
    "#chat .example": (button) => finswapChat.tryExample(button.textContent.trim()),
    [`${EDITOR_BUTTONS}:first-child`]: () => finswapChat.edit(editedTurn(), find(EDITOR).value),
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("#main button");
    if (!button) return;
    // The second half of a double click would land on what took the button's place, such as Stop.
    if (event.detail > 1) return event.stopPropagation();
    const selector = Object.keys(CLICKS).find((one) => button.matches(one));
    if (selector) {
      event.stopPropagation();
      CLICKS[selector](button);
    }
  }, { capture: true });

  return { draft, setDraft, closeEditor, scrollToEnd, draw };
})();
