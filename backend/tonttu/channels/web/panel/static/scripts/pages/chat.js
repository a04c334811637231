import { get } from "../api.js";
import { settleDecided } from "../decided.js";
import { fill, h } from "../dom.js";
import { icon } from "../icons.js";
import { live } from "../live.js";
import { markdown } from "../markdown.js";
import { answer, replyView } from "../reply.js";
import { TalkButton } from "../talk.js";
import { empty, iconButton, sheet, since } from "../ui.js";
import { View } from "../view.js";

const STARTERS = ["Anything wrong?", "What uses the most memory?", "/status", "/help"];
const MOST_SUGGESTIONS = 6;
const MOST_ENTRIES = 200;

class Chat {
  #log = h(".log", { role: "log", "aria-label": "Conversation" });
  #text = h("textarea", {
    rows: 1,
    placeholder: "Ask, or type / for a command",
    "aria-label": "Message",
    enterkeyhint: "send",
  });
  #suggestions = h(".suggestions.card", { hidden: true });
  #stop = h("button.button.square", { type: "button", "aria-label": "Stop", hidden: true }, icon("stop"));
  #talk = new TalkButton((recording) => this.send(recording, { label: "Voice message" })).element;
  #scroller = h(".scroller");
  #commands = [];
  #running = new Set();
  #following;
  element = h(".chat", this.#scroller, this.#composer());

  constructor() {
    const starters = STARTERS.map((text) => h("button.button", { onclick: () => this.send(text) }, text));
    const welcome = empty(
      "chat",
      "Ask about your homelab",
      "Tonttu looks first, and changes nothing without your tap.",
      h(".row", starters),
    );
    fill(this.#scroller, h("div", this.#log, welcome));
    for (const name of ["wheel", "touchmove"]) {
      this.#scroller.addEventListener(name, () => this.#following?.disconnect(), { passive: true });
    }
    live.addEventListener("notice", ({ detail }) => this.#notice(detail));
    get("panel/chat").then(
      (memory) => this.#recall(memory),
      () => {},
    );
  }

  #composer() {
    const send = h("button.button.primary.square", { "aria-label": "Send" }, icon("send"));
    const actions = h(".actions", this.#stop, this.#talk, send);
    const form = h("form.composer", { onsubmit: (event) => this.#submit(event) }, this.#text, actions);
    this.#text.addEventListener("input", () => this.#typed());
    this.#text.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.shiftKey && !event.isComposing) this.#submit(event);
    });
    this.#stop.addEventListener("click", () => this.#running.forEach((each) => each.abort()));
    const links = [
      h("button", { onclick: () => this.#startOver() }, "New chat"),
      h("button", { onclick: showNotices }, "Earlier alerts"),
    ];
    return h(".dock", form, this.#suggestions, h(".links", links));
  }

  #submit(event) {
    event.preventDefault();
    const text = this.#text.value.trim();
    if (!text) return;
    this.#write("");
    this.send(text);
  }

  #write(text) {
    this.#text.value = text;
    this.#typed();
  }

  #typed() {
    const typed = this.#text.value.toLowerCase();
    const found = this.#commands
      .filter(({ name }) => typed && `/${name}`.startsWith(typed))
      .slice(0, MOST_SUGGESTIONS);
    const choose = (name) => {
      this.#write(`/${name} `);
      this.#text.focus();
    };
    const row = ({ name, summary }) =>
      h("button.item", { onclick: () => choose(name) }, h("b", `/${name}`), h("span.soft.clipped", summary));
    fill(this.#suggestions, found.map(row)).hidden = !found.length;
    this.#text.style.height = "auto";
    this.#text.style.height = `${this.#text.scrollHeight}px`;
  }

  async send(text, { label = text, tapped = false } = {}) {
    const turn = new AbortController();
    const { element, done } = answer(text, { tapped, signal: turn.signal, open: this.#open });
    const question = said(label);
    this.#add(question, told(element));
    this.#follow(question, element);
    this.#running.add(turn);
    this.#stop.hidden = false;
    await done;
    this.#running.delete(turn);
    this.#stop.hidden = !this.#running.size;
  }

  /** Scrolls as the answer grows, but not past its beginning, nor once the reader has taken over. */
  #follow(top, growing) {
    this.#following?.disconnect();
    this.#following = new ResizeObserver(() => (this.#scroller.scrollTop = top.offsetTop));
    this.#following.observe(growing);
  }

  /** A box that comes back into the page has lost its place. */
  showEnd() {
    requestAnimationFrame(() => (this.#scroller.scrollTop = this.#scroller.scrollHeight));
  }

  #open = ({ label, command }) => this.send(command, { label, tapped: true });

  #startOver() {
    fill(this.#log);
    this.send("/new", { label: "New chat" });
  }

  #add(...entries) {
    this.#log.append(...entries);
    while (this.#log.childElementCount > MOST_ENTRIES) this.#log.firstChild.remove();
  }

  #recall({ exchanges, commands, has_voice }) {
    this.#talk.hidden = !has_voice;
    if (has_voice) this.#text.placeholder = "Ask, or type /"; // A phone has room for no more.
    this.#commands = commands;
    this.#log.prepend(
      ...exchanges.flatMap((each) => [said(each.question), told(h(".reply", markdown(each.answer)))]),
    );
    this.showEnd();
  }

  #notice({ key, reply }) {
    const entry = told(replyView(reply, this.#open));
    const earlier = [...this.#log.children].find((each) => each.dataset.notice === key);
    entry.dataset.notice = key;
    if (earlier) return earlier.replaceWith(entry);
    this.#add(entry);
    if (!this.#running.size) this.#follow(entry, entry);
  }
}

function said(text) {
  return h(".said.verbatim", h("span.unseen", "You: "), text);
}

function told(content) {
  return h(".told.card.padded", content);
}

function showNotices() {
  const draw = (notices) =>
    notices.length
      ? h(
          ".thread.column",
          notices.toReversed().map((each) => h("div", since(each.sent_at), replyView(each.reply))),
        )
      : empty("done", "No alerts lately", "Alerts, digests and scheduled answers are kept here.");
  sheet("Earlier alerts", new View(() => get("notices"), draw).element);
}

// It outlives its page, so that an answer goes on while another page is shown.
const chat = new Chat();

export function page() {
  settleDecided(chat.element);
  chat.showEnd();
  return chat.element;
}
