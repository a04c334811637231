// The parts of a reply that need more than one element.

import { h } from "./dom.js";
import { size } from "./format.js";
import { icon } from "./icons.js";
import { copyButton } from "./ui.js";

// The signs that replies put before a line, in every channel.
const TONES = { "✓": "good", "✗": "bad", "⚠": "warn", "◐": "warn", "?": "warn", "○": "idle" };
const LIGHTS = { "🟢": "good", "🔴": "bad", "🟠": "warn", "🟡": "warn", "⚪": "idle" };
const SIGNED = new RegExp(`^([${Object.keys({ ...TONES, ...LIGHTS }).join("")}])(?= )`, "mu");
const FIGURE = /^[-+<>~]?[\d.,/]+ ?[%A-Za-z]{0,3}$/;
const FACT = /^([A-Z][a-z ]{1,18}): (.*)$/;
const CAPTION = /^(# .*)$/m;
const SEVERITIES = { Critical: "bad", High: "bad", Medium: "warn", Low: "idle" };
const FINDING = /^(Critical|High|Medium|Low)(?:( · new)| · (.+))?:$/;
const MOST_COLUMNS_ON_A_PHONE = 3;

export function signed(text) {
  return text.split(SIGNED).map((part, at) => (at % 2 ? sign(part) : part));
}

function sign(text) {
  return text in LIGHTS
    ? h(`span.dot.${LIGHTS[text]}`, { role: "img", "aria-label": text })
    : h(`span.sign.${TONES[text]}`, text);
}

/** Lines that each begin with a sign are a list, and so are lines that each name a fact. */
export function lines(text) {
  const rows = text.split("\n");
  const [facts, parts] = [rows.map((row) => row.match(FACT)), rows.map((row) => row.split(SIGNED))];
  if (rows.length > 2 && facts.every(Boolean)) {
    return h(
      "dl.pairs",
      facts.map(([, name, value]) => [h("dt", name), h("dd", value)]),
    );
  }
  if (!parts.every((each) => each.length === 3 && !each[0])) return h("p", signed(text));
  return h(
    "ul.signed",
    parts.map(([, mark, rest]) => h("li", sign(mark), h("span", rest.slice(1)))),
  );
}

/** A text whose label begins with a severity is a finding: what or where, then its details and its fix. */
export function labelled(label, text) {
  const [, severity, isNew, title] = label.match(FINDING) ?? [];
  if (!severity) return h("p", h("strong", signed(label)), " ", signed(text));
  const [first, ...details] = [title, ...text.split("\n")].filter(Boolean);
  return h(
    `.finding.${SEVERITIES[severity]}`,
    h("p", h("strong.severity", severity, isNew), " ", h("strong", first)),
    details.map((line) => h("p", { class: line.startsWith("Fix: ") && "soft" }, line)),
  );
}

export function code(text) {
  const rows = text.replace(/\n$/, "").split("\n");
  const hasChanges = isDiff(text, rows);
  const body = hasChanges ? rows.map(diffLine) : text.split(CAPTION).map(captioned);
  return h(".code", h("pre", { tabindex: 0, class: hasChanges && "diff" }, body), copyButton(text));
}

function captioned(part, at) {
  return at % 2 ? h("span.soft", part) : part;
}

/** A unified diff, or a short one with a sign before each line. A YAML list is neither. */
function isDiff(text, rows) {
  if (/^@@ .* @@/m.test(text)) return true;
  return /^\+ /m.test(text) && rows.filter((line) => /^[-+ ] /.test(line)).length > rows.length / 2;
}

function diffLine(line) {
  if (/^(@@|\+\+\+ |--- |diff )/.test(line)) return h("span.hunk", line);
  return h({ "+": "ins", "-": "del" }[line[0]] ?? "span", line || " ");
}

/** On a phone, each row of a wide table becomes a card. Roles keep it a table for screen readers. */
export function table(columns, rows, show = signed) {
  const isFigures = (at) => at > 0 && rows.filter((row) => FIGURE.test(row[at])).length > rows.length / 2;
  const classes = columns.map((_, at) => (isFigures(at) ? "figure" : null));
  const head = columns.map((name, at) => h("th", { role: "columnheader", class: classes[at] }, show(name)));
  const cell = (text, at) =>
    h("td", { role: "cell", class: classes[at], "data-column": columns[at] }, show(text));
  return h(
    ".table",
    { class: columns.length > MOST_COLUMNS_ON_A_PHONE && "wide" },
    h(
      "table",
      { role: "table" },
      h("thead", h("tr", { role: "row" }, head)),
      h(
        "tbody",
        rows.map((row) => h("tr", { role: "row" }, row.map(cell))),
      ),
    ),
  );
}

/** Its type makes a browser save it and never show it, whatever it holds. */
export function file(name, base64) {
  const href = `data:application/octet-stream;base64,${base64}`;
  const bytes = Math.floor((base64.replace(/=+$/, "").length * 3) / 4);
  return h("a.file", { href, download: name }, icon("download"), h("span", name), h("small", size(bytes)));
}

export function picture(name, base64) {
  return h("img.picture", { src: `data:image/png;base64,${base64}`, alt: name });
}
