// A button of the documents tab names its action in `data-do`. Each script adds its own here.
window.documentActions = (() => {
  const actions = {};

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("#workbench [data-do]");
    if (button) actions[button.dataset.do](button);
  });

  // An element with some properties, and with children that are elements or else plain text.
  function element(tag, { action, ...properties } = {}, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    if (action) made.dataset.do = action;
    made.append(...children);
    return made;
  }

  return { element, add: (more) => Object.assign(actions, more) };
})();
