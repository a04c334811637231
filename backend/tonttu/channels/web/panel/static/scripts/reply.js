// Shows a `Reply`, and runs its buttons.

import { ask } from "./api.js";
import { code, file, labelled, lines, picture, signed, table } from "./blocks.js";
import { fill, h } from "./dom.js";
import { changed } from "./live.js";
import { markdown } from "./markdown.js";
import { speech } from "./talk.js";
import { acting, sentence, sheet } from "./ui.js";

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const LONGEST_LABEL_IN_A_ROW = 32;
const EMPHASIS = [
  [/^\/approve \d/, "primary"],
  [/^\/deny \d|^\/\w+ (block|revoke|reject|remove|delete)\b/, "danger"],
];

const BLOCKS = {
  heading: ({ text }) => h("h2", signed(text)),
  text: ({ text, label }) => (label ? labelled(label, text) : lines(text)),
  markdown: ({ text }) => markdown(text),
  code: ({ text }) => code(text),
  table: ({ columns, rows }) => table(columns, rows),
  note: ({ text }) => h("p.note", sentence(text)),
  file: ({ name, base64 }) => file(name, base64),
  speech: ({ base64 }) => speech(base64),
  picture: ({ name, base64 }) => picture(name, base64),
};

/** `open(button)` shows the answer to a button that does not work in place. */
export function replyView(reply, open = openSheet) {
  const tap = (button) => acting(() => (button.in_place ? turn(element, button, open) : open(button)));
  const buttons = reply.buttons.flat().filter((button) => lifetime(button) > 0);
  const element = h(
    ".reply",
    { class: reply.failed && "failed", "data-approval": approvalIn(buttons) },
    reply.blocks.map((block) => BLOCKS[block.kind](block)),
    buttonRows(reply).map((row) =>
      h(
        ".buttons.row",
        row.map((button) => buttonView(button, tap(button))),
      ),
    ),
  );
  return element;
}

/** Short buttons flow together. Among whole sentences they would be lost, so then the reply's own rows are kept. */
function buttonRows(reply) {
  const isWordy = reply.buttons.flat().some((button) => button.label.length > LONGEST_LABEL_IN_A_ROW);
  return (isWordy ? reply.buttons : [reply.buttons.flat()])
    .map((row) => row.filter((button) => lifetime(button) > 0))
    .filter((row) => row.length > 0);
}

function approvalIn(buttons) {
  return buttons.map((button) => button.command.match(/^\/approve (\d+)$/)?.[1]).find(Boolean);
}

function lifetime(button) {
  return button.until ? new Date(button.until) - Date.now() : Infinity;
}

function buttonView(button, onclick) {
  const emphasis = EMPHASIS.find(([pattern]) => pattern.test(button.command))?.[1];
  const element = h(
    "button.button",
    { type: "button", class: emphasis, onclick },
    h("span", signed(button.label)),
  );
  if (lifetime(button) < LONGEST_TIMER_MS) setTimeout(() => element.remove(), lifetime(button));
  return element;
}

/** The answer takes the reply's place. After a failure the reply stays, so that it can be tried again. */
async function turn(element, button, open) {
  const replies = [];
  element.ariaBusy = "true";
  element.inert = true;
  try {
    for await (const { reply } of ask(button.command, { tapped: true })) if (reply) replies.push(reply);
  } finally {
    element.ariaBusy = null;
    element.inert = false;
  }
  const views = replies.map((reply) => replyView(reply, open));
  element.after(...views);
  if (!replies.at(-1).failed) element.remove();
  views[0].tabIndex = -1;
  views[0].focus();
}

/** An answer as it comes. `done` settles when it is whole, and never fails. */
export function answer(text, { tapped, signal, open }) {
  const working = h(".working", { role: "status" }, h("span.unseen", "Working"), h("i"), h("i"), h("i"));
  // A screen reader is told the final words, and not each draft of them.
  const draft = h(".draft", { "aria-hidden": "true", hidden: true });
  const element = h(".answer.column", draft, working);
  const follow = async () => {
    for await (const said of ask(text, { tapped, signal })) {
      if (said.reply) draft.before(replyView(said.reply, open));
      fill(draft, said.draft && markdown(said.draft)).hidden = !said.draft;
    }
  };
  const fail = (error) => {
    const isStopped = error.name === "AbortError";
    working.before(isStopped ? h("small", "Stopped.") : h(".reply.failed", { role: "alert" }, error.message));
  };
  return {
    element,
    done: follow()
      .catch(fail)
      .finally(() => working.remove()),
  };
}

/** Answers, one under another. Each of their buttons adds the next. */
export class Thread {
  element = h(".thread.column", { "aria-live": "polite" });

  open = ({ command, tapped = true }) => {
    const { element, done } = answer(command, { tapped, open: this.open });
    this.element.append(element);
    if (element.previousSibling)
      done.then(() => element.scrollIntoView({ block: "nearest", behavior: "smooth" }));
    return done;
  };
}

/** Whatever ran in a sheet may have changed the page under it. */
export function commandSheet(title, ...content) {
  const dialog = sheet(title, content);
  dialog.addEventListener("close", () => changed());
  return dialog;
}

export function openSheet(button) {
  const thread = new Thread();
  commandSheet(button.label, thread.element);
  thread.open(button);
}

export function commandButton(label, command) {
  return h(
    "button.button",
    { type: "button", "data-key": command, onclick: () => openSheet({ label, command }) },
    label,
  );
}
