// Adding and removing links. No target stays in the document once its text is gone.

import { Plugin } from "../vendor/prosemirror.js";

// Return each link of `doc`, as its mark, its range and its text.
function listLinks(doc) {
  const links = [];
  doc.descendants((node, position) => {
    const [mark, last] = [doc.type.schema.marks.link.isInSet(node.marks), links.at(-1)];
    if (!mark) return;
    if (last?.to !== position || !last.mark.eq(mark)) links.push({ mark, from: position, text: "" });
    links.at(-1).to = position + node.nodeSize;
    links.at(-1).text += node.text ?? "";
  });
  return links;
}

export const findSelectedLinks = ({ doc, selection }) =>
  listLinks(doc).filter(({ from, to }) => from <= selection.to && to >= selection.from);

const unlink = (transaction, links) => links.reduce((result, { from, to, mark }) => result.removeMark(from, to, mark), transaction);

export function removeLink(state, dispatch) {
  const links = findSelectedLinks(state);
  if (links.length) dispatch?.(unlink(state.tr, links));
  return links.length > 0;
}

// A DOCX file keeps a target only if the link's text shows it, so the address becomes that text.
export const addLink = (format) => (state, dispatch) => {
  const { $to, from, to, empty } = state.selection;
  if (!$to.parent.type.allowsMarkType(state.schema.marks.link) || !$to.parent.isTextblock) return false;
  const address = dispatch && prompt("The web or e-mail address of the link:")?.trim().replaceAll(/\s/g, "%20");
  if (!address) return true;
  const scheme = /^(https?:\/\/|mailto:)/i.test(address) ? "" : /^[^/]+@/.test(address) ? "mailto:" : "https://";
  const insertsAddress = empty || format === "docx";
  const mark = state.schema.marks.link.create({ href: scheme + address, required_text: insertsAddress ? address : "" });
  if (!insertsAddress) dispatch(state.tr.addMark(from, to, mark));
  else {
    const text = empty ? address : ` ${address}`;
    dispatch(state.tr.insertText(text, to).addMark(to + text.length - address.length, to + text.length, mark));
  }
  return true;
};

export const createLinkPlugin = () =>
  new Plugin({
    // A link whose text shows its address ends when that text is edited.
    appendTransaction(transactions, _, state) {
      if (!transactions.some(({ docChanged }) => docChanged)) return null;
      const edited = listLinks(state.doc).filter(({ mark: { attrs }, text }) => attrs.required_text && attrs.required_text !== text);
      return edited.length ? unlink(state.tr, edited) : null;
    },
    props: {
      // A browser would put text that is typed over a whole link into that link.
      handleDOMEvents: {
        beforeinput(view, event) {
          const { from, to } = view.state.selection;
          if (event.inputType !== "insertText" || !findSelectedLinks(view.state).some((link) => from <= link.from && link.to <= to)) return;
          event.preventDefault();
          view.dispatch(view.state.tr.removeMark(from, to, view.state.schema.marks.link).insertText(event.data));
        },
      },
    },
  });
