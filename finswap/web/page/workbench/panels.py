"""The tab's own markup, which `static/documents_*.js` fill in. Gradio draws each part only once."""

SHELF = """
<div class="confirm notice" role="alertdialog" aria-labelledby="displaced" hidden>
  <p id="displaced"></p>
  <button class="small" data-do="replaceWithExample">Replace</button>
  <button class="small" data-do="keepOwn">Keep mine</button>
</div>
<ul class="files" aria-label="Your files"></ul>
<div class="faults" role="alert"></div>
<p class="shelf-note" role="status"></p>
<div class="buttons">
  <button class="small one-click" data-do="saveStatements" hidden>Statements to Excel</button>
  <button class="small quiet" data-do="removeFiles" hidden>Remove all</button>
</div>
<small>Up to 20 files, of 50 MB and 1,000 pages each. Only this browser can reach them, and the
server deletes them after about an hour.</small>
"""

OVERVIEW = """
<p class="hint">Add a filing to see its headline figures, ask about it, and take its statements to
Excel. Each figure opens the place where it is printed.</p>
<div class="companies"></div>
"""

GRID = """
<details class="panel">
  <summary>Ask many questions of every file</summary>
  <label>One question a line
    <textarea rows="4" placeholder="What was revenue?&#10;What was the gross margin?"></textarea>
  </label>
  <div class="buttons">
    <button class="small primary one-click" data-do="runGrid">Run the grid</button>
    <button class="small" data-do="stopGrid" disabled>Stop the grid</button>
    <button class="small one-click" data-do="saveGrid" hidden>Download the grid</button>
  </div>
  <progress aria-label="Finished cells" hidden></progress>
  <p class="progress" role="status"></p>
  <div class="cells"></div>
</details>
"""

ASKING = """
<div class="scope" role="group" aria-label="Limit the question" hidden>
  <label>Look in <select></select></label>
  <label>Pages <input placeholder="All, or 3, 7-9" maxlength="100"></label>
</div>
<div class="suggestions" role="group" aria-label="Suggested questions"></div>
<p class="storage notice failure" role="alert" hidden></p>
<p class="note" role="status"><span></span>
  <button class="small" data-do="undoDelete" hidden>Undo</button></p>
"""

THREAD = """
<div class="toolbar" hidden>
  <h2></h2>
  <button class="small one-click" data-do="exportThread" value="md">Export Markdown</button>
  <button class="small one-click" data-do="exportThread" value="xlsx">Export Excel</button>
  <button class="small quiet one-click" data-do="clearThread">Clear</button>
</div>
<div id="findings"></div>
<div id="earlier"></div>
<p class="unseen" role="status"></p>
<dialog id="evidence" aria-labelledby="evidence-title">
  <header>
    <div><h2 id="evidence-title"></h2><p></p></div>
    <button class="small" data-do="closeEvidence" autofocus>Close</button>
  </header>
  <div class="exhibits" role="group" aria-label="The figures used"></div>
  <p class="note" role="status"></p>
  <div class="sheet" tabindex="0" role="group" aria-label="The source"></div>
  <nav class="buttons" aria-label="Pages">
    <button class="small" data-do="turnPage" value="-1">Previous page</button>
    <button class="small" data-do="turnPage" value="1">Next page</button>
    <button class="small quiet" data-do="fitPage" aria-pressed="false">Whole page</button>
  </nav>
</dialog>
"""
