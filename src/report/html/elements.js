// Building blocks. Text reaches the page only as text nodes and attribute values, never as markup.

function fillElement(element, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(key, value);
    else if (value !== undefined) element.setAttribute(key, value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fillElement(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fillElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);

const muted = (...text) => html("span", {class: "muted"}, ...text);
const clipped = (text, kind = "") => html("span", {class: `clipped ${kind}`, title: text}, text);
// A dump's names agree at their start and differ at their end, so the start is what gives way.
const shortened = (text) => html("span", {class: "clipped start-cut", title: text}, html("bdi", {}, text));
const badge = (word) => html("span", {class: `badge ${word}`}, word);
const dot = (verdict) => html("span", {class: `dot ${verdict}`, title: verdict});
const legend = (tone, text) => muted(dot(tone), " ", text);

function panel(title, asides, ...content) {
  return html("section", {}, html("div", {class: "bar"}, html("h2", {}, title), asides), ...content);
}

const PAGE_LENGTH = 100;

// Draws the first items, and a button for the next ones, so that the page's size does not follow the run's.
function appendPaged(container, items, draw, length = PAGE_LENGTH, start = 0) {
  const end = Math.min(start + length, items.length);
  container.append(...items.slice(start, end).map(draw));
  if (end === items.length) return container;
  const click = () => {
    more.remove();
    appendPaged(container, items, draw, 5 * PAGE_LENGTH, end);
  };
  const more = html("button", {class: "more", click}, `Show more (${countText(items.length - end)} left)`);
  container.append(more);
  return container;
}

const countText = (count) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");
const counted = (count, noun) => `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
const shapeText = (dims) => `[${dims.join(", ")}]`;

// The journal spells NaN and the infinities as text.
function numberText(value, digits = 4) {
  if (typeof value !== "number" || Number.isSafeInteger(value)) return String(value);
  if (!Number.isFinite(value)) return "not finite";
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-3 || Math.abs(rounded) >= 1e7 ? rounded.toExponential() : String(rounded);
}

function timeText(microseconds) {
  const [scale, unit] = microseconds >= 1e6 ? [1e6, "s"] : microseconds >= 1e3 ? [1e3, "ms"] : [1, "\u00b5s"];
  return `${numberText(microseconds / scale, 3)} ${unit}`;
}
