// A style is a paragraph of the system prompt, beside whatever the visitor wrote there.
// `styles` holds each style's text, by name.
window.promptStyles = (() => {
  // The name of the style that the prompt holds. One style's text may contain another's.
  function find(styles, prompt) {
    const isHeld = (name) => styles[name] && prompt?.includes(styles[name]);
    const held = Object.keys(styles).filter(isHeld);
    return held.sort((a, b) => styles[b].length - styles[a].length)[0];
  }

  // The prompt, with the named style in place of the one that it held.
  function apply(styles, name, prompt) {
    const held = find(styles, prompt);
    const own = held ? prompt.replace(styles[held], "").trim() : prompt;
    return [own, styles[name]].filter(Boolean).join("\n\n");
  }

  return { find, apply };
})();
