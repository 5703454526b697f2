// The lists beside the draft: the suggestions, and the revealing sentences with their alternatives.
// The user's text enters them only through `textContent`.

import { TextSelection } from "../vendor/prosemirror.js";
import { overlaps } from "./revisions.js";
import { root } from "./server.js";
import { decideSuggestions, selectCompatible } from "./suggestions.js";

const MAX_ALTERNATIVES = 6;
const STATUS_LABELS = { accepted: "Accepted", rejected: "Rejected" };
const cloneTemplate = (id) => root.querySelector(`#${id}`).content.firstElementChild.cloneNode(true);

// Unlike `replaceChildren`, this does not move an element that stays, which would lose the focus.
function setChildren(parent, elements) {
  const retained = new Set(elements);
  for (const child of [...parent.children]) if (!retained.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const element of elements) {
    if (element === next) next = next.nextElementSibling;
    else parent.insertBefore(element, next);
  }
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Scroll only `container`, and not the page.
export function scrollWithin(element, container) {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), container.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    container.scrollTop += inner.top - outer.top - Math.max(outer.height - inner.height, 0) / 2;
  }
}

export class Panels {
  selected = null;
  #items = new WeakMap();
  #alternativeItems = new WeakMap();
  #cards = new Map();
  #itemCount = 0;

  // `onSelect` is called when the user has moved to a suggestion in a list.
  constructor(view, search, scores, onSelect) {
    Object.assign(this, { view, search, scores, onSelect });
    root.querySelector("#accept-all").addEventListener("click", () => {
      decideSuggestions(view, selectCompatible(this.#listSuggestions(), view.state), "accepted");
    });
  }

  // Rewrites of whole sentences come first. An alternative joins them once it is accepted.
  #listSuggestions() {
    const accepted = this.search.alternatives.filter((suggestion) => suggestion.getStatus(this.view.state) === "accepted");
    return [...accepted, ...this.search.listed].sort((first, second) => second.is_sentence - first.is_sentence);
  }

  render() {
    const byStatus = (suggestion) => suggestion.getStatus(this.view.state);
    const suggestions = this.#listSuggestions();
    const { open = [], accepted = [], withdrawn = [] } = Object.groupBy(suggestions, byStatus);
    const visible = suggestions.filter((suggestion) => byStatus(suggestion) !== "withdrawn");
    setChildren(root.querySelector("#suggestion-list"), visible.map((item) => this.#renderItem(item, this.#items)));
    const summary = [
      visible.length ? `${accepted.length} of ${visible.length} accepted.` : "There is no suggestion.",
      open.length && `${open.length} open, and not in your draft.`,
      withdrawn.length && `${withdrawn.length} withdrawn, because their text has changed.`,
    ];
    document.querySelectorAll("[data-edit-counts]").forEach((element) => setText(element, summary.filter(Boolean).join(" ")));
    root.querySelector("#accept-all").ariaDisabled = String(!open.length);
    this.#renderSentences();
  }

  revealSelected() {
    if (this.selected) scrollWithin(this.#items.get(this.selected), root.querySelector("#suggestion-list"));
  }

  #renderItem(suggestion, items) {
    if (!items.has(suggestion)) items.set(suggestion, this.#createItem(suggestion));
    const [item, status] = [items.get(suggestion), suggestion.getStatus(this.view.state)];
    item.classList.toggle("current", suggestion === this.selected);
    if (item.dataset.status !== status) {
      item.dataset.status = status;
      item.querySelector(".status").textContent = STATUS_LABELS[status] ?? "";
      item.querySelectorAll("button").forEach((button) => (button.ariaPressed = String(button.value === status)));
    }
    return item;
  }

  #createItem(suggestion) {
    const item = cloneTemplate("suggestion-template");
    const [text, id] = [item.querySelector(".change"), `suggestion-${++this.#itemCount}`];
    for (const [tag, textContent] of suggestion.parts) text.append(Object.assign(document.createElement(tag), { textContent }));
    text.id = id;
    const { reason, edits } = suggestion;
    item.querySelector(".reason").textContent = edits.length > 1 ? `${reason} It occurs ${edits.length} times.` : reason;
    for (const button of item.querySelectorAll("button")) {
      button.setAttribute("aria-describedby", id);
      button.addEventListener("click", () => {
        const isPressed = button.value === suggestion.getStatus(this.view.state);
        decideSuggestions(this.view, [suggestion], isPressed ? "open" : button.value);
      });
    }
    for (const type of ["focusin", "click"]) item.addEventListener(type, () => this.onSelect(suggestion));
    return item;
  }

  #renderSentences() {
    const { state } = this.view;
    const list = root.querySelector("#sentence-list");
    const hadFocus = list.contains(document.activeElement);
    const candidates = [...this.search.listed, ...this.search.alternatives]
      .filter((suggestion) => suggestion.is_sentence && suggestion.getStatus(state) === "open")
      .sort((first, second) => first.score - second.score);
    const cards = new Map();
    for (const sentence of this.scores.listSentences()) {
      if (cards.has(sentence.text)) continue;
      const card = this.#cards.get(sentence.text) ?? this.#createCard(sentence.text);
      const span = { from: sentence.range[0], to: sentence.range[1] };
      // An alternative may cover several short sentences. It is shown under the first.
      const alternatives = candidates.filter((suggestion) => overlaps(span, suggestion.locateEdits(state)[0].range));
      alternatives.forEach((suggestion) => candidates.splice(candidates.indexOf(suggestion), 1));
      const items = alternatives.slice(0, MAX_ALTERNATIVES).map((item) => this.#renderItem(item, this.#alternativeItems));
      setChildren(card.element.querySelector("ul"), items);
      cards.set(sentence.text, Object.assign(card, { range: sentence.range }));
    }
    this.#cards = cards;
    setChildren(list, [...cards.values()].map(({ element }) => element));
    if (hadFocus && document.activeElement === document.body) list.focus({ preventScroll: true });
  }

  #createCard(text) {
    const card = { element: cloneTemplate("sentence-template") };
    const quotation = Object.assign(card.element.querySelector("blockquote"), { textContent: text, id: `sentence-${++this.#itemCount}` });
    card.element.querySelectorAll("button").forEach((button) => button.setAttribute("aria-describedby", quotation.id));
    card.element.querySelector(".select").addEventListener("click", () => {
      const { tr } = this.view.state;
      this.view.focus();
      this.view.dispatch(tr.setSelection(TextSelection.between(...card.range.map((position) => tr.doc.resolve(position)))).scrollIntoView());
    });
    card.element.querySelector(".rewrite")?.addEventListener("click", async () => {
      const outcome = card.element.querySelector(".outcome");
      outcome.textContent = "Rewriting…";
      outcome.textContent = (await this.search.run("rewrites", [card.range])) ?? "";
    });
    return card;
  }
}
