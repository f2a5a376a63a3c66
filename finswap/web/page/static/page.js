// What the scripts of all tabs share.
window.finswapPage = (() => {
  // Stop takes the place of the button that starts a run, so a double-click would press both.
  function ignoreSecondClick(event) {
    if (event.detail > 1 && event.target.closest(".submit-button, .stop-button, .one-click")) {
      event.stopPropagation();
    }
  }
  document.addEventListener("click", ignoreSecondClick, { capture: true });

  function saveAs(name, blob) {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(blob);
    link.download = name;
    link.click();
    URL.revokeObjectURL(link.href);
  }

  return { saveAs };
})();
