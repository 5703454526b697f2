// The editor of the pages Obfuscate and Restyle: one ProseMirror document with one undo history.

import * as pm from "../vendor/prosemirror.js";
import { onClick, saveResponse } from "../requests.js";
import { createKeymap, listCommands } from "./commands.js";
import { createLinkPlugin, findSelectedLinks } from "./links.js";
import { Panels, scrollWithin } from "./panels.js";
import { createRevisionPlugin } from "./revisions.js";
import { buildSchema } from "./schema.js";
import { Scores } from "./scores.js";
import { SuggestionSearch } from "./search.js";
import { postDocument, root } from "./server.js";

const HIGHLIGHT_CLASSES = { open: "s0", marker: "s1", accepted: "s2", detail: "s3", failure: "s5" };
const IDLE_DELAY_MS = 600;
// Only highlights this close to the visible part are drawn, since thousands would slow typing down.
const DRAWING_DISTANCE = 8000;
const DRAFT_FILE = /\.(txt|md|markdown|docx)$/;

const { format, original, saved, suggestions } = JSON.parse(root.querySelector("script").textContent);
const [frame, reasonLine] = [root.querySelector("#draft-frame"), root.querySelector("#reason")];
const defaultReason = reasonLine.textContent;
const schema = buildSchema(format, root.dataset.run);
const commands = listCommands(format);
const structurePlugins = format === "text" ? [] : [pm.gapCursor(), pm.tableEditing(), createLinkPlugin()];
let [highlights, drawnPosition, idleTimer, isLeaving] = [[], 0, null, false];

const view = new pm.EditorView(frame, {
  state: pm.EditorState.create({
    doc: schema.nodeFromJSON(original),
    plugins: [pm.history({ depth: Infinity }), createKeymap(format, schema), ...structurePlugins, createRevisionPlugin()],
  }),
  // Some browsers and extensions send what is typed to a remote spelling checker.
  attributes: {
    id: "draft-text", role: "textbox", tabindex: "0", dir: "auto", "aria-multiline": "true", "aria-labelledby": "draft-title",
    "aria-describedby": "reason", spellcheck: "false", autocorrect: "off", writingsuggestions: "false", "data-gramm": "false",
  },
  // ProseMirror would restore the lists and tables around content from another document.
  transformPastedHTML: (html) => (html.includes(root.dataset.run) ? html : html.replaceAll("data-pm-slice", "data-ignored")),
  dispatchTransaction(transaction) {
    const state = view.state.apply(transaction);
    if (transaction.selectionSet || transaction.docChanged) panels.selected = null;
    render(state);
    if (transaction.docChanged) scores.update();
    else if (transaction.selectionSet) selectSuggestionAtCursor();
  },
});
const scores = new Scores(view, onScores);
const search = new SuggestionSearch(view, () => render());
const panels = new Panels(view, search, scores, onSelect);
let downloadedDoc = view.state.doc;

function listHighlights(state) {
  const edits = [...search.listed, ...search.alternatives].flatMap((suggestion) =>
    suggestion.locateEdits(state)
      .filter(({ status }) => status === "accepted" || (status === "open" && (!suggestion.is_sentence || suggestion === panels.selected)))
      // An empty range has no width, so the character before it is highlighted.
      .map(({ range: [from, to], status }) => ({
        range: [Math.min(from, to - 1), to], kind: status, reason: suggestion.reason, suggestion,
      })),
  );
  return [...edits, ...scores.listHighlights(state), ...search.listFailures(state)];
}

function render(state = view.state) {
  highlights = listHighlights(state);
  const isDrawn = ({ range, suggestion }) => Math.abs(range[0] - drawnPosition) < DRAWING_DISTANCE || suggestion === panels.selected;
  const decorations = highlights.filter(isDrawn).map(({ range, kind, suggestion }) =>
    pm.Decoration.inline(...range, { nodeName: "mark", class: HIGHLIGHT_CLASSES[kind] + (suggestion === panels.selected ? " current" : "") }),
  );
  const decorationSet = pm.DecorationSet.create(state.doc, decorations);
  view.setProps({ state, decorations: (drawn) => (drawn.doc === state.doc ? decorationSet : null) });
  panels.render();
  for (const button of root.querySelectorAll("[data-command]")) {
    button.ariaDisabled = String(!commands[button.dataset.command](state));
  }
}

function onScores() {
  render();
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => scores.isCurrent && search.offerVariants(scores.listSentences()), IDLE_DELAY_MS);
}

function onSelect(suggestion) {
  if (suggestion === panels.selected) return;
  panels.selected = suggestion;
  render();
  scrollWithin(frame.querySelector(".current"), frame);
}

function selectSuggestionAtCursor() {
  const { head } = view.state.selection;
  const highlight = highlights.find(({ range: [from, to] }) => from <= head && head <= to);
  const targets = findSelectedLinks(view.state).map(({ mark }) => `This links to ${mark.attrs.href}`);
  const reason = [highlight?.reason, ...targets].filter(Boolean).join(" ") || defaultReason;
  if (reasonLine.textContent !== reason) reasonLine.textContent = reason;
  if (!highlight?.suggestion || !view.state.selection.empty) return;
  panels.selected = highlight.suggestion;
  render();
  panels.revealSelected();
}

function listAcceptedEdits(state) {
  return [...search.listed, ...search.alternatives].flatMap((suggestion) =>
    suggestion.locateEdits(state)
      .filter(({ status }) => status === "accepted")
      .map(({ range, edit: { index } }) => ({ range, index, kind: suggestion.kind, reason: suggestion.reason })),
  );
}

for (const button of root.querySelectorAll("[data-command]")) {
  button.addEventListener("click", () => {
    view.focus();
    commands[button.dataset.command](view.state, view.dispatch, view);
  });
}
frame.addEventListener("scroll", () => {
  const position = (view.state.doc.content.size * frame.scrollTop) / frame.scrollHeight;
  if (Math.abs(position - drawnPosition) < DRAWING_DISTANCE / 4) return;
  drawnPosition = position;
  render();
});
// Undo also works after a click on Accept, which takes the focus out of the draft.
document.addEventListener("keydown", (event) => {
  const key = event.key?.toLowerCase();
  if (event.defaultPrevented || !(event.ctrlKey || event.metaKey) || !["z", "y"].includes(key) || event.target.matches("input")) return;
  event.preventDefault();
  commands[key === "y" || event.shiftKey ? "redo" : "undo"](view.state, view.dispatch);
});
root.querySelector("#search form").addEventListener("submit", (event) => event.preventDefault());
root.querySelectorAll("[data-search]").forEach((button) => button.addEventListener("click", () => search.run(button.dataset.search)));

onClick("[data-download]", async ({ dataset: { download } }) => {
  const { state } = view;
  await saveResponse(await postDocument(`files/${download}`, state, { accepted: listAcceptedEdits(state) }), download);
  if (DRAFT_FILE.test(download)) downloadedDoc = state.doc;
});
onClick("#change-texts", async () => {
  const address = await (await postDocument("form", view.state)).json();
  isLeaving = true;
  location.assign(address);
});
addEventListener("forget", () => (isLeaving = true));
addEventListener("beforeunload", (event) => {
  if (!isLeaving && !view.state.doc.eq(downloadedDoc)) event.preventDefault();
});

search.addSuggestions(suggestions, view.state);
render();
// The server has the document of the last scores. Undo returns from it to the original.
if (saved && !view.state.doc.eq(schema.nodeFromJSON(saved))) {
  view.dispatch(view.state.tr.replaceWith(0, view.state.doc.content.size, schema.nodeFromJSON(saved).content));
  view.dispatch(pm.closeHistory(view.state.tr));
  search.run("edits");
}
scores.update();
