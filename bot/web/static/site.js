// Conveniences. Every page can be read without them.
"use strict";

const REFRESH_MS = 5000;

function offerCopying() {
  if (!navigator.clipboard) return;
  for (const button of document.querySelectorAll(".snippet button")) button.hidden = false;
}

document.addEventListener("click", async ({ target }) => {
  if (!target.matches(".snippet button")) return;
  await navigator.clipboard.writeText(target.parentElement.querySelector("pre").textContent);
  target.textContent = "Copied";
});

// Tab stops only at what is not green in the grid; the arrow keys reach every cell.
document.addEventListener("keydown", (event) => {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  const start = event.target.closest(".grid tbody :is(td, th)");
  if (!move || !start || event.altKey || event.metaKey) return;
  const rows = start.closest("tbody").rows;
  let [row, column] = [start.parentElement.sectionRowIndex, start.cellIndex];
  for (let cell; (cell = rows[(row += move[0])]?.cells[(column += move[1])]); ) {
    const link = cell.querySelector("a");
    if (link) {
      event.preventDefault();
      return link.focus();
    }
  }
});

// Swap in the new report, keeping what the reader opened and where the focus was.
function replaceReport(old, fresh) {
  for (const fold of old.querySelectorAll("details[id]")) {
    fresh.querySelector(`#${CSS.escape(fold.id)}`)?.toggleAttribute("open", fold.open);
  }
  const focused = old.contains(document.activeElement) && document.activeElement.closest("[id]");
  old.replaceWith(fresh);
  if (focused) document.getElementById(focused.id)?.querySelector("summary, a")?.focus({ preventScroll: true });
  document.getElementById("news").textContent = fresh.querySelector("#headline").textContent;
  offerCopying();
}

async function followReport() {
  const old = document.querySelector("[data-version]");
  if (!old) return;
  setTimeout(followReport, REFRESH_MS);
  if (document.hidden) return;
  const answer = await fetch(location.pathname, { headers: { "If-None-Match": `"${old.dataset.version}"` } });
  if (answer.status === 404) return location.reload();
  if (answer.status !== 200) return;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  document.title = page.title;
  if (old.isConnected) replaceReport(old, page.querySelector("[data-version]"));
}

offerCopying();
setTimeout(followReport, REFRESH_MS);
