// Suggested edits. Their states follow from the current revision, so undo restores them too.
//
// A suggestion is open, accepted or rejected. It is withdrawn once its text or the words beside it
// have been changed by anything but a suggestion of its own batch, with which it is compatible.

import { Transform, closeHistory } from "../vendor/prosemirror.js";
import { addRevision, findPath, getRevision, mapRange, overlaps } from "./revisions.js";

const touches = ({ from, to }, [start, end]) => from <= end && to >= start;
const toSpan = ([from, to]) => ({ from, to });

export class Suggestion {
  #anchor;
  #cache = null;

  // `data` is from web/editor/suggestions.py, for the editor state `state`.
  constructor(data, state, batch) {
    Object.assign(this, data, { batch });
    this.#anchor = getRevision(state);
    this.edits = data.edits.map((edit) => ({
      ...edit,
      original: state.doc.slice(...edit.range),
      replacement: buildReplacement(state.doc, edit),
    }));
  }

  // Return each edit with its `range`, `context` and `status` in `state`.
  locateEdits(state) {
    const revision = getRevision(state);
    if (this.#cache?.revision === revision) return this.#cache.edits;
    let path = this.#cache?.isForward && findPath(this.#cache.revision, revision);
    let edits = this.#cache?.edits;
    if (!path?.isForward) {
      path = findPath(this.#anchor, revision);
      edits = this.edits.map((edit) => ({ edit, range: edit.range, context: edit.context, status: "open" }));
    }
    edits = edits.map((located) => path.changes.reduce((item, change) => this.#applyChange(item, change), located));
    this.#cache = { revision, edits, isForward: path.isForward };
    return edits;
  }

  getStatus(state) {
    return this.locateEdits(state).find(({ status }) => status !== "withdrawn")?.status ?? "withdrawn";
  }

  #applyChange(located, change) {
    let { edit, range, context, status, isStale } = located;
    const { decision } = change;
    const isOwn = decision?.edit === edit;
    if (status === "withdrawn" || change.from > context[1]) return located;
    if (decision && change.keepsPositions && !isOwn) return located;
    // A sentence is replaced as a whole, so other suggestions within it do not affect it.
    const isWithinSentence = this.is_sentence && decision && range[0] <= change.from && change.to <= range[1];
    if (isOwn) {
      status = decision.status;
    } else if (isWithinSentence) {
      if (status === "accepted" && change.to - change.from === range[1] - range[0]) status = "open";
    } else if (decision?.batch !== this.batch) {
      if (overlaps(change, range)) status = "withdrawn";
      isStale ||= !this.is_sentence && touches(change, context);
    }
    if (isStale && status !== "accepted") status = "withdrawn";
    range = mapRange(range, change, isOwn || isWithinSentence);
    return { edit, range, context: mapRange(context, change, true), status, isStale };
  }
}

// Return the slice that replaces the edit's range. New text takes the marks of the text it replaces.
function buildReplacement(doc, { range: [start, end], changes }) {
  const transform = new Transform(doc);
  for (const [from, to, text, attachesLeft] of changes.toReversed()) {
    const { nodeBefore, nodeAfter } = doc.resolve(from);
    const marks = ((attachesLeft && nodeBefore) || nodeAfter || nodeBefore)?.marks ?? [];
    const unlinked = doc.type.schema.marks.link.removeFromSet(marks);
    transform.replaceWith(from, to, text ? doc.type.schema.text(text, unlinked) : []);
  }
  return transform.doc.slice(start, end + transform.doc.content.size - doc.content.size);
}

// Give `suggestions` the new `status`, in one undoable transaction.
export function decideSuggestions(view, suggestions, status) {
  const { state } = view;
  const edits = suggestions
    .flatMap((suggestion) => suggestion.locateEdits(state).map((item) => ({ ...item, batch: suggestion.batch })))
    .filter((item) => item.status !== "withdrawn")
    .sort((first, second) => second.range[0] - first.range[0] || second.range[1] - first.range[1]);
  const transaction = closeHistory(state.tr);
  const changes = edits.map(({ edit, batch, range: [from, to], status: oldStatus }) => {
    const decision = { edit, batch, status };
    if ((status === "accepted") === (oldStatus === "accepted")) return { from, to, size: to - from, keepsPositions: true, decision };
    const slice = status === "accepted" ? edit.replacement : edit.original;
    transaction.replace(from, to, slice);
    return { from, to, size: slice.size, decision };
  });
  if (!changes.length) return;
  view.dispatch(addRevision(state, transaction, changes));
  view.dispatch(closeHistory(view.state.tr));
}

// Return the open `suggestions` that can be accepted together. Earlier ones take precedence.
export function selectCompatible(suggestions, state) {
  const listOpenEdits = (suggestion) => suggestion.locateEdits(state).filter(({ status }) => status === "open");
  const conflicts = (first, second) =>
    first.batch !== second.batch &&
    listOpenEdits(first).some((a) => listOpenEdits(second).some((b) => touches(toSpan(a.range), b.context) || touches(toSpan(b.range), a.context)));
  const selected = [];
  for (const suggestion of suggestions) {
    const isAccepted = (other) => other.is_sentence && other.getStatus(state) === "accepted" && hasSameRange(other, suggestion, state);
    if (suggestion.getStatus(state) !== "open" || (suggestion.is_sentence && suggestions.some(isAccepted))) continue;
    if (!selected.some((other) => conflicts(other, suggestion))) selected.push(suggestion);
  }
  return selected;
}

export const hasSameRange = (first, second, state) =>
  String(first.locateEdits(state)[0].range) === String(second.locateEdits(state)[0].range);
