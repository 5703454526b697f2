// The parts of ProseMirror that the editor imports.

import "prosemirror-view/style/prosemirror.css";
import "prosemirror-gapcursor/style/gapcursor.css";

export {
  baseKeymap, chainCommands, createParagraphNear, deleteSelection, liftEmptyBlock, newlineInCode, splitBlockAs,
} from "prosemirror-commands";
export { gapCursor } from "prosemirror-gapcursor";
export { closeHistory, history, redo, undo } from "prosemirror-history";
export { keymap } from "prosemirror-keymap";
export { Schema } from "prosemirror-model";
export { splitListItem } from "prosemirror-schema-list";
export { EditorState, Plugin, PluginKey, TextSelection } from "prosemirror-state";
export { addColumnAfter, addRowAfter, deleteColumn, deleteRow, deleteTable, tableEditing } from "prosemirror-tables";
export { Step, StepMap, StepResult, Transform } from "prosemirror-transform";
export { Decoration, DecorationSet, EditorView } from "prosemirror-view";
