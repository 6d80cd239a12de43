// The charts of cost and e-graph size per iteration, and of buffer lifetimes.

const LEFT_MARGIN = 110;

function drawAxisLabel(svg, x, y, anchor, text) {
  appendShape(svg, "text", { x, y, "text-anchor": anchor, class: "muted" }, text);
}

function drawSeries(parent, points) {
  const width = parent.clientWidth, height = 190, bottom = height - 24;
  const svg = replaceSvg(parent, width, height);
  const maxValue = findMaximum(points.map(([, value]) => value)) || 1;
  const x = (i) => LEFT_MARGIN + (i * (width - LEFT_MARGIN - 24)) / Math.max(points.length - 1, 1);
  const y = (value) => bottom - (value / maxValue) * (bottom - 12);
  for (const tick of [0, maxValue / 2, maxValue]) {
    appendShape(svg, "line", { x1: LEFT_MARGIN, x2: width - 24, y1: y(tick), y2: y(tick), class: "axis" });
    drawAxisLabel(svg, LEFT_MARGIN - 8, y(tick) + 4, "end", formatNumber(tick));
  }
  appendShape(svg, "polyline", { points: points.map(([, value], i) => `${x(i)},${y(value)}`).join(" "), class: "curve" });
  points.forEach(([name, value], i) => {
    const point = appendShape(svg, "circle", { cx: x(i), cy: y(value), r: 3.5, class: "point" });
    appendShape(point, "title", {}, formatNumber(value));
    if (i % Math.ceil(points.length / 14) === 0) drawAxisLabel(svg, x(i), height - 6, "middle", name);
  });
}

function drawTimeline({ opNames, liveBytes, buffers }, onSelect) {
  const width = getElement("live-bytes").clientWidth - 20, bottom = 120;
  const x = (opIndex) => LEFT_MARGIN + (opIndex * (width - LEFT_MARGIN - 8)) / opNames.length;
  const peak = findMaximum(liveBytes), peakIndex = liveBytes.indexOf(peak), peakX = x(peakIndex + 0.5);
  const y = (bytes) => bottom - (bytes / (peak || 1)) * (bottom - 24);

  const area = replaceSvg(getElement("live-bytes"), width, bottom + 22);
  const outline = liveBytes.map((bytes, i) => `V${y(bytes)}H${x(i + 1)}`).join("");
  appendShape(area, "path", { d: `M${x(0)},${bottom}${outline}V${bottom}Z`, class: "area" });
  drawAxisLabel(area, LEFT_MARGIN - 8, 76, "end", "live bytes");
  drawAxisLabel(area, LEFT_MARGIN - 8, bottom + 16, "end", "op index");
  for (let i = 0; i < opNames.length; i += Math.ceil(opNames.length / 16))
    drawAxisLabel(area, x(i + 0.5), bottom + 16, "middle", i);
  appendShape(area, "line", { x1: peakX, x2: peakX, y1: 4, y2: bottom, class: "peak" });
  const alignment = peakX > width / 2 ? { x: peakX - 6, "text-anchor": "end" } : { x: peakX + 6 };
  appendShape(area, "text", { ...alignment, y: 14, class: "peak" }, `peak: ${formatNumber(peak)} bytes, at op ${peakIndex}`);

  const rowHeight = buffers.length > 40 ? Math.max(2, Math.floor(360 / buffers.length)) : 18;
  const height = buffers.length * rowHeight + 8, bars = replaceSvg(getElement("lifetimes"), width, height);
  buffers.forEach(([first, last, bytes, arenaIndex, type, location], i) => {
    const top = 4 + i * rowHeight, isInArena = arenaIndex !== null;
    const size = { width: Math.max(x(last + 1) - x(first), 2), height: rowHeight - (rowHeight > 4 ? 3 : 0.5) };
    const bar = appendShape(bars, "rect", { x: x(first), y: top, ...size, class: isInArena ? "arena-view" : "buffer" });
    const description = `${type}, ${formatNumber(bytes)} bytes${isInArena ? ", in an arena" : ""}`;
    appendShape(bar, "title", {}, `${description}\n${location}\nuntil ${opNames[last]}`);
    bar.onclick = () => onSelect(location);
    if (rowHeight > 12)
      appendShape(bars, "text", { x: LEFT_MARGIN - 8, y: top + 12, "text-anchor": "end" }, `${formatNumber(bytes)} B`);
  });
  appendShape(bars, "line", { x1: peakX, x2: peakX, y1: 0, y2: height, class: "peak" });
}
