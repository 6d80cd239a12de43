// DOM and SVG helpers. Text from the input is only ever assigned to text nodes.

const getElement = (id) => document.getElementById(id);
const formatNumber = (value) => value.toLocaleString("en", { maximumFractionDigits: Math.abs(value) < 1000 ? 2 : 0 });
// Spreading a large array into Math.max would overflow the stack.
const findMaximum = (values) => values.reduce((a, b) => Math.max(a, b), 0);
const truncateText = (text, maxLength) => (text.length > maxLength ? text.slice(0, maxLength - 1) + "…" : text);

function appendShape(parent, tag, attributes = {}, text = null) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== null) element.textContent = text;
  return parent.appendChild(element);
}

function replaceSvg(parent, width, height) {
  parent.querySelector("svg")?.remove();
  return appendShape(parent, "svg", { width, height });
}

function setOptions(select, options) {
  select.replaceChildren();
  for (const [value, text] of options) select.add(new Option(text, value));
}
