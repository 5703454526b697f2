// The tree of a document's revisions. Each edit adds a child to the current revision, and undo and
// redo return to existing ones. Whatever the server computed for one revision can therefore be
// located in any other, by the changes on the path between the two.
//
// A change replaces `from` to `to` by `size` positions. If it `keepsPositions`, it only changed
// marks. A change that a decision on a suggestion made also has that `decision`.

import { Plugin, PluginKey, Step, StepMap, StepResult } from "../vendor/prosemirror.js";

const key = new PluginKey("revision");

class Revision {
  constructor(parent = null, changes = []) {
    Object.assign(this, { parent, changes, depth: parent ? parent.depth + 1 : 0 });
  }
}

// This step leaves the document as it is. It puts the revision into the undo history.
class RevisionStep extends Step {
  constructor(previous, next) {
    super();
    Object.assign(this, { previous, next });
  }

  apply(doc) {
    return StepResult.ok(doc);
  }

  invert() {
    return new RevisionStep(this.next, this.previous);
  }

  map() {
    return this;
  }
}

const findRevisionStep = ({ steps }) => steps.findLast((step) => step instanceof RevisionStep);

export const getRevision = (state) => key.getState(state);

export function addRevision(state, transaction, changes) {
  const [previous, { storedMarks }] = [getRevision(state), transaction];
  return transaction.step(new RevisionStep(previous, new Revision(previous, changes))).setStoredMarks(storedMarks);
}

function listStepChanges(step) {
  const changes = [];
  step.getMap().forEach((from, to, newFrom, newTo) => changes.unshift({ from, to, size: newTo - newFrom }));
  if (changes.length || step.from === undefined) return changes;
  return [{ from: step.from, to: step.to, size: step.to - step.from, keepsPositions: true }];
}

// It must follow every other plugin that appends transactions.
export const createRevisionPlugin = () =>
  new Plugin({
    key,
    state: {
      init: () => new Revision(),
      apply: (transaction, revision) => findRevisionStep(transaction)?.next ?? revision,
    },
    appendTransaction(transactions, _, state) {
      const steps = transactions.filter((transaction) => !findRevisionStep(transaction)).flatMap(({ steps }) => steps);
      return steps.length ? addRevision(state, state.tr, steps.flatMap(listStepChanges)) : null;
    },
  });

const invertChange = ({ from, to, size, keepsPositions }) => ({ from, to: from + size, size: to - from, keepsPositions });

// Return the changes that lead from `start` to `end`, and whether `end` descends from `start`.
export function findPath(start, end) {
  const [undone, applied] = [[], []];
  while (start !== end) {
    if (start.depth > end.depth) {
      undone.push(start);
      start = start.parent;
    } else {
      applied.push(end);
      end = end.parent;
    }
  }
  const changes = [
    ...undone.flatMap(({ changes }) => changes.map(invertChange).reverse()),
    ...applied.reverse().flatMap(({ changes }) => changes),
  ];
  return { changes, isForward: !undone.length };
}

export const overlaps = ({ from, to }, [start, end]) => from < end && to > start;

// Return `range` after `change`. If it `grows`, it takes in what is inserted at its ends.
export function mapRange(range, { from, to, size, keepsPositions }, grows = false) {
  if (keepsPositions || from > range[1]) return range;
  const map = new StepMap([from, to - from, size]);
  const start = map.map(range[0], grows ? -1 : 1);
  return [start, Math.max(start, map.map(range[1], grows ? 1 : -1))];
}

// Return the `items` of the revision `start` with their ranges in `end`. Those whose text was
// changed are left out, unless `keepsChanged`.
export function locateItems(items, start, end, { keepsChanged = false } = {}) {
  for (const change of findPath(start, end).changes) {
    items = items
      .filter(({ range }) => keepsChanged || !overlaps(change, range))
      .map((item) => ({ ...item, range: mapRange(item.range, change, keepsChanged) }));
  }
  return items;
}
