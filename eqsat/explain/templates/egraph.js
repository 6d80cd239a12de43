// Draws one e-class, with the e-classes of its operands in columns to its right.

const BOX_WIDTH = 390, COLUMN_GAP = 70, ROW_HEIGHT = 22, HEADER_HEIGHT = 40;
const MAX_COLUMNS = 3, MAX_ECLASSES_PER_COLUMN = 10;

function decodeENode([label, cost, operands, selected, marginalCost]) {
  return { label, cost, operands, selected, marginalCost };
}

function decodeEClass([type, location, omittedCount, enodes]) {
  return { type, location, omittedCount, enodes: enodes.map(decodeENode) };
}

// Breadth-first search from `root`, with the operands of selected e-nodes first in each column.
function assignColumns(eclasses, root) {
  const columns = [[root]], visited = new Set([root]);
  while (columns.length < MAX_COLUMNS) {
    const enodes = columns.at(-1).flatMap((id) => eclasses[id].enodes);
    const selectedFirst = [...enodes.filter((enode) => enode.selected), ...enodes];
    const operands = [...new Set(selectedFirst.flatMap((enode) => enode.operands))];
    const column = operands.filter((id) => id in eclasses && !visited.has(id)).slice(0, MAX_ECLASSES_PER_COLUMN);
    if (!column.length) break;
    column.forEach((id) => visited.add(id));
    columns.push(column);
  }
  return columns;
}

function drawEGraph(parent, eclasses, root, onSelect) {
  const boxes = new Map(), columns = assignColumns(eclasses, root);
  columns.forEach((column, depth) => {
    let y = 12;
    for (const id of column) {
      const { omittedCount, enodes } = eclasses[id];
      const height = HEADER_HEIGHT + ROW_HEIGHT * (enodes.length + (omittedCount ? 1 : 0)) + 4;
      boxes.set(id, { x: 12 + depth * (BOX_WIDTH + COLUMN_GAP), y, height });
      y += height + 12;
    }
  });
  const bottom = findMaximum([...boxes.values()].map(({ y, height }) => y + height));
  const svg = replaceSvg(parent, columns.length * (BOX_WIDTH + COLUMN_GAP) - COLUMN_GAP / 2 + 12, bottom + 12);
  const edges = appendShape(svg, "g");
  for (const [id, box] of boxes) {
    drawEClass(svg, id, eclasses[id], box).onclick = () => onSelect(id);
    eclasses[id].enodes.forEach(({ operands, selected }, i) => {
      const x = box.x + BOX_WIDTH, y = box.y + HEADER_HEIGHT + ROW_HEIGHT * i + 10;
      for (const target of operands.map((operand) => boxes.get(operand))) {
        if (!target || target.x < box.x) continue;
        // An edge within one column ends on the right side of its target.
        const endX = target.x > box.x ? target.x : x, controlX = x + COLUMN_GAP / 2;
        const d = `M${x},${y}C${controlX},${y} ${controlX},${target.y + 14} ${endX},${target.y + 14}`;
        appendShape(edges, "path", { d, class: selected ? "edge selected" : "edge" });
      }
    });
  }
}

function drawEClass(svg, id, { type, location, omittedCount, enodes }, { x, y, height }) {
  const box = appendShape(svg, "g", { class: "eclass", transform: `translate(${x},${y})` });
  const origin = location ? `at ${stripFileName(location).slice(-50)}` : "not in the input";
  appendShape(box, "rect", { width: BOX_WIDTH, height, rx: 6 });
  appendShape(box, "text", { x: 8, y: 17, "font-weight": 600 }, truncateText(`#${id} ${type}`, 50));
  appendShape(box, "text", { x: 8, y: 33, class: "muted" }, origin);
  enodes.forEach(({ label, cost, operands, selected, marginalCost }, i) => {
    const row = appendShape(box, "g"), top = HEADER_HEIGHT + ROW_HEIGHT * i;
    const costText = marginalCost === null ? formatNumber(cost) : (marginalCost < 0 ? "" : "+") + formatNumber(marginalCost);
    const size = { width: BOX_WIDTH - 8, height: ROW_HEIGHT - 2 };
    appendShape(row, "title", {}, `${label}(${operands.map((operand) => "#" + operand).join(", ")})\nown cost ${formatNumber(cost)}`);
    appendShape(row, "rect", { x: 4, y: top, ...size, class: selected ? "enode selected" : "enode" });
    appendShape(row, "text", { x: 9, y: top + 14 }, (selected ? "✓ " : "") + truncateText(label, 54 - costText.length));
    appendShape(row, "text", { x: BOX_WIDTH - 9, y: top + 14, "text-anchor": "end" }, costText);
  });
  if (omittedCount) appendShape(box, "text", { x: 9, y: height - 10, class: "muted" }, `and ${omittedCount} more`);
  return box;
}
