// Elements are built here, and a string becomes nothing but a text node.

export const byId = (id) => document.getElementById(id);

/** `el("p.note", "text", child)`. Children that are false or missing are left out. */
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  const present = children.flat(Infinity).filter(Boolean);
  element.replaceChildren(
    ...present.flatMap((child) => child instanceof Node ? child : text(child)),
  );
  return element;
}

/** What has no shape, spelt `<U+202E>` by the server, stands out. A time stays on one line. */
function text(string) {
  return string.split(/(<U\+[0-9A-F]{4,6}>|\d{4}-\d\d-\d\dT[\d:.]{8,16}Z)/).map((part, at) =>
    at % 2
      ? Object.assign(el(part[0] === "<" ? "span.unseen" : "span.whole"), { textContent: part })
      : part
  );
}

export function button(selector, action, ...children) {
  return Object.assign(el(`button${selector}`, ...children), { type: "button", onclick: action });
}

export const badge = (word) => el(`span.badge.${word}`, word);

export const number = (n) => n.toLocaleString("en");

/** `2024-03-12 09:36:27` */
export const toSecond = (time) => time.replace("T", " ").replace(/\.\d+Z$/, "");
