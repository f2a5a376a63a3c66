// Names for the buttons that Gradio leaves without one, or with the key of a missing translation.
(() => {
  const NAMES = {
    "#composer .submit-button:not([aria-label])": "Send",
    "#composer .stop-button:not([aria-label])": "Stop",
    'button[aria-label="common.upload"]': "Add files",
    '#filings button:has(input[type=file]):not([title])': "Add files",
  };

  new MutationObserver(() => {
    for (const [selector, name] of Object.entries(NAMES)) {
      for (const button of document.querySelectorAll(selector)) {
        button.setAttribute("aria-label", name);
        button.title = name;
      }
    }
  }).observe(document.documentElement, { childList: true, subtree: true });
})();
