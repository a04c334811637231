// A model's words. They may be formatted, but no link is made and no image loaded: an address is shown whole.

import { code, table } from "./blocks.js";
import { h } from "./dom.js";

// Backticks that close on their own line hold a span of code, and open no block.
const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^#{1,6} +/;
const ITEM = /^\s*(?:[-*+]|(\d{1,9})[.)]) +/;
const QUOTE = /^> ?/;
const ROW = /^\s*\|/;
const RULE = /^[\s|:-]+$/;
// The bounds keep a line of a thousand stars from taking quadratic time.
const INLINE =
  /`{1,3}([^`\n]{1,500})`{1,3}|(?<![\w*])\*\*(\S.{0,500}?)\*\*|(?<![\w*/])\*([^\s*][^*\n]{0,500})(?<!\s)\*(?![\w*])|!?\[([^\]\n]{0,200})\]\(([^)\s]{1,2000})\)/g;

export function markdown(text) {
  const lines = text.split(/\r?\n/).reverse();
  const blocks = [];
  while (lines.length) blocks.push(nextBlock(lines));
  return h(".prose", blocks);
}

/** Takes one block off `lines`, whose last is the next. */
function nextBlock(lines) {
  const first = lines.at(-1);
  if (FENCE.test(first)) return fenced(lines);
  if (HEADING.test(first)) return h("h3", inline(lines.pop().replace(HEADING, "")));
  if (ITEM.test(first)) return list(lines);
  if (ROW.test(first)) return grid(take(lines, (line) => ROW.test(line)));
  if (QUOTE.test(first)) {
    const quoted = take(lines, (line) => QUOTE.test(line)).map((line) => line.replace(QUOTE, ""));
    return h("blockquote", inline(quoted.join("\n")));
  }
  if (!first.trim()) return void lines.pop();
  const isProse = (line) =>
    line.trim() && ![FENCE, HEADING, ITEM, QUOTE, ROW].some((start) => start.test(line));
  return h("p", inline(take(lines, isProse).join("\n")));
}

function take(lines, belongs) {
  const taken = [];
  while (lines.length && belongs(lines.at(-1))) taken.push(lines.pop());
  return taken;
}

function fenced(lines) {
  const [, fence] = lines.pop().match(FENCE);
  const body = take(lines, (line) => !line.match(FENCE)?.[1].startsWith(fence));
  lines.pop();
  return code(body.join("\n"));
}

/** Bullets among numbered steps are a list of their own, or they would be counted as steps. */
function list(lines) {
  const start = lines.at(-1).match(ITEM)[1];
  const items = take(lines, (line) => ITEM.test(line) && !line.match(ITEM)[1] === !start);
  return h(
    start ? "ol" : "ul",
    { start },
    items.map((item) => h("li", inline(item.replace(ITEM, "")))),
  );
}

function grid(lines) {
  const cells = (line) =>
    line
      .trim()
      .replace(/^\||\|$/g, "")
      .split("|")
      .map((cell) => cell.trim());
  const [columns, ...rows] = lines.filter((line, at) => at !== 1 || !RULE.test(line)).map(cells);
  return table(columns, rows, inline);
}

function inline(text) {
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(INLINE)) {
    const [whole, literal, bold, italic, label, address] = match;
    parts.push(text.slice(done, match.index));
    if (literal) parts.push(h("code", literal));
    else if (bold) parts.push(h("strong", inline(bold)));
    else if (italic) parts.push(h("em", italic));
    else parts.push(label && label !== address ? `${label} (${address})` : address);
    done = match.index + whole.length;
  }
  return [...parts, text.slice(done)];
}
