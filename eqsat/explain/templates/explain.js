// Populates the page, and links changes, source lines and e-classes by their locations.

const data = JSON.parse(getElement("data").textContent);
for (const eclasses of Object.values(data.egraphs))
  for (const id of Object.keys(eclasses)) eclasses[id] = decodeEClass(eclasses[id]);

// Returns null unless `location` is in the input file.
function parseLineNumber(location) {
  const match = /^(.*):(\d+):\d+$/s.exec(location ?? "");
  return match && match[1] === data.name ? Number(match[2]) : null;
}

function stripFileName(location) {
  return parseLineNumber(location) ? location.slice(data.name.length + 1) : location;
}

function moveHighlight(parent, element) {
  parent.querySelector(".highlighted")?.classList.remove("highlighted");
  element?.classList.add("highlighted");
}

function showLine(location) {
  const pane = getElement("before"), line = pane.children[parseLineNumber(location) - 1];
  moveHighlight(pane, line);
  if (line) pane.scrollTop = line.offsetTop - pane.clientHeight / 3;
}

let currentEClasses = null;

function showEClass(round, id) {
  const eclasses = data.egraphs[round];
  if (!eclasses || !(id in eclasses)) return;
  if (currentEClasses !== eclasses) {
    const options = Object.entries(eclasses)
      .filter(([, { location }]) => location)
      .map(([key, { type, location, enodes }]) => [key, `${stripFileName(location)} ${enodes[0].label} ${type}`]);
    setOptions(getElement("value"), options);
    currentEClasses = eclasses;
  }
  getElement("round").value = round;
  getElement("value").value = id;
  drawEGraph(getElement("egraph"), eclasses, Number(id), (selectedId) => showEClass(round, selectedId));
  showLine(eclasses[id].location);
}

function makeRowsSelectable(sectionId, onSelect) {
  document.querySelectorAll(`#${sectionId} tbody tr`).forEach((row, i) => {
    row.tabIndex = 0;
    row.onclick = () => {
      moveHighlight(getElement(sectionId), row);
      onSelect(i);
    };
    row.onkeydown = (event) => event.key === "Enter" && row.click();
  });
}

function drawCharts() {
  drawSeries(getElement("cost"), [["input", data.inputCost], ...data.iterations.map(([cost], i) => [i + 1, cost])]);
  drawSeries(getElement("size"), data.iterations.map(([, nodeCount], i) => [i + 1, nodeCount]));
  if (data.timelines.length) drawTimeline(data.timelines[getElement("function").value], showLine);
}

for (const paneId of ["before", "after"]) {
  data[paneId].forEach((text, i) => {
    const line = getElement(paneId).appendChild(document.createElement("div"));
    line.dataset.line = i + 1;
    line.textContent = text;
  });
}

makeRowsSelectable("changes", (i) => {
  const [location, round, id] = data.changes[i];
  showEClass(round, id);
  showLine(location);
});
makeRowsSelectable("remaining", (i) => {
  showLine(data.remaining[i]);
  getElement("before").scrollIntoView({ block: "nearest" });
});

if (getElement("egraph")) {
  const showRound = (round) => showEClass(round, Object.keys(data.egraphs[round]).at(-1));
  setOptions(getElement("round"), Object.keys(data.egraphs).map((round) => [round, Number(round) + 1]));
  getElement("round").onchange = () => showRound(getElement("round").value);
  getElement("value").onchange = () => showEClass(getElement("round").value, getElement("value").value);
  getElement("before").onclick = ({ target }) => {
    const lineNumber = Number(target.dataset.line);
    const entry = Object.entries(data.egraphs[0]).find(([, { location }]) => parseLineNumber(location) === lineNumber);
    if (entry) showEClass(0, entry[0]);
  };
  showRound(0);
}
document.querySelector("#changes tbody tr")?.click();

if (data.timelines.length) {
  setOptions(getElement("function"), data.timelines.map(({ name }, i) => [i, "@" + name]));
  getElement("function").onchange = drawCharts;
}
drawCharts();
window.onresize = drawCharts;
