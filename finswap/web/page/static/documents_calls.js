// The functions of workbench/calls.py. Each gives its answer, or else a `problem` to show.
window.documentCalls = (() => {
  const LOST = "The server could not be reached. Try again.";
  let connect;
  const server = new Promise((resolve) => { connect = resolve; });

  async function call(name, request) {
    const answer = await (await server)[name](request).catch(() => null);
    return answer ?? { problem: LOST };
  }

  // Saves the file that a function gives. Its button waits meanwhile, and keeps the focus.
  async function download(button, name, request) {
    if (button.ariaBusy === "true") return {};
    button.ariaBusy = "true";
    const answer = await call(name, request);
    button.ariaBusy = null;
    if (!answer.problem) {
      const bytes = Uint8Array.from(atob(answer.base64), (letter) => letter.charCodeAt(0));
      finswapPage.saveAs(answer.name, new Blob([bytes]));
    }
    return answer;
  }

  // The browser's end of a Port of workbench/events.py. Only the latest request gets updates.
  function port(onUpdate) {
    let ticket = 0;
    let attach;
    const events = new Promise((resolve) => { attach = resolve; });
    const send = (name, order) => {
      const request = { ticket: ++ticket, order };
      events.then((triggers) => triggers[name](request));
    };
    return {
      connect: attach,
      start: (order) => send("start", order),
      halt: () => send("halt", null),
      receive: (update) => { if (update?.ticket === ticket) onUpdate(update); },
    };
  }

  return { connect, call, download, port };
})();
