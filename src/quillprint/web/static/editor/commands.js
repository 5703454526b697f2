// The editing commands, for the keyboard and the toolbar.

import * as pm from "../vendor/prosemirror.js";
import { addLink, removeLink } from "./links.js";

const isListItem = ($position) => $position.parent.attrs.list || $position.node(-1)?.type.name === "list_item";

// The new paragraph keeps the formatting of the old one, unless it follows a heading.
function splitBlock(state, dispatch) {
  const { $from } = state.selection;
  const isHeading = $from.parent.type.name === "heading";
  const marks = isHeading ? [] : $from.marks().filter(({ type, attrs }) => type.name === "run" && !attrs.is_field);
  const split = pm.splitBlockAs(({ type, attrs }) => (isHeading ? null : { type, attrs }));
  return split(state, dispatch && ((transaction) => dispatch(marks.length ? transaction.ensureMarks(marks) : transaction)));
}

// In a DOCX list, whose items are paragraphs, Enter in an empty item ends the list.
function endList(state, dispatch) {
  const { $cursor } = state.selection;
  if (!$cursor?.parent.attrs.list || $cursor.parent.content.size) return false;
  dispatch?.(state.tr.setNodeMarkup($cursor.before(), null, {}));
  return true;
}

function insertLineBreak(state, dispatch) {
  dispatch?.(state.tr.replaceSelectionWith(state.schema.nodes.line_break.create()).scrollIntoView());
  return true;
}

// Deleting all the text of a heading or a list item deletes the heading or the item.
function deleteSelectedBlocks(state, dispatch) {
  const { $from, $to, empty } = state.selection;
  if (empty || !(state.selection instanceof pm.TextSelection)) return false;
  const isWhole = !$from.parentOffset && $to.parentOffset === $to.parent.content.size;
  return isWhole && ($from.parent.type.name === "heading" || isListItem($from)) && deleteBlock(state, dispatch);
}

function deleteBlock(state, dispatch) {
  const { $from, $to } = state.selection;
  if (!$from.parent.isTextblock || !$to.parent.isTextblock) return pm.deleteSelection(state, dispatch);
  dispatch?.(state.tr.deleteRange($from.before(), $to.after()).scrollIntoView());
  return true;
}

// Add a paragraph after the current block, or after the table or list that holds it.
function addParagraph(state, dispatch) {
  const { $to } = state.selection;
  const position = $to.depth ? $to.after(1) : $to.pos;
  const transaction = state.tr.insert(position, state.schema.nodes.paragraph.create());
  dispatch?.(transaction.setSelection(pm.TextSelection.create(transaction.doc, position + 1)).scrollIntoView());
  return true;
}

// The names are the values of `data-command` in the toolbar.
export const listCommands = (format) => ({
  undo: pm.undo,
  redo: pm.redo,
  addParagraph,
  deleteBlock,
  addLink: addLink(format),
  removeLink,
  addRow: pm.addRowAfter,
  addColumn: pm.addColumnAfter,
  deleteRow: pm.chainCommands(pm.deleteRow, pm.deleteTable),
  deleteColumn: pm.chainCommands(pm.deleteColumn, pm.deleteTable),
});

// Tab is not bound, so that it leaves the editor.
export function createKeymap(format, schema) {
  const historyKeys = { "Mod-z": pm.undo, "Mod-y": pm.redo, "Shift-Mod-z": pm.redo };
  if (format === "text") return pm.keymap({ ...historyKeys, Enter: pm.newlineInCode, "Shift-Enter": pm.newlineInCode });
  return pm.keymap({
    ...pm.baseKeymap,
    ...historyKeys,
    Enter: pm.chainCommands(
      pm.newlineInCode, pm.splitListItem(schema.nodes.list_item), endList, pm.createParagraphNear, pm.liftEmptyBlock, splitBlock,
    ),
    "Shift-Enter": pm.chainCommands(pm.newlineInCode, insertLineBreak),
    Backspace: pm.chainCommands(deleteSelectedBlocks, pm.baseKeymap.Backspace),
    Delete: pm.chainCommands(deleteSelectedBlocks, pm.baseKeymap.Delete),
    "Mod-k": addLink(format),
  });
}
