// The document model of all formats. The server reads and writes it in rewriting/writers/trees/.
// In a DOCX document, `source` is the index of the formatting that the server holds for a node.

import { Schema } from "../vendor/prosemirror.js";

const CODE = { content: "text*", code: true, defining: true };

// Each entry has a ProseMirror spec, the defaults of its attributes, and its DOM element.
const listNodeSpecs = (format) => ({
  doc: { content: format === "text" ? "plain_text" : "block+" },
  paragraph: {
    group: "block",
    content: "inline*",
    defaults: { source: null, kind: "", list: "", level: 0 },
    render: ({ kind, list, level }) => ["p", { class: `${kind} ${list && `item ${list} level-${level}`}` }, 0],
    parseDOM: ["p", "h1", "h2", "h3", "h4", "h5", "h6"].map((tag) => ({ tag, priority: 0 })),
  },
  heading: {
    group: "block",
    content: "inline*",
    defining: true,
    defaults: { source: null, level: 1 },
    render: ({ level }) => [`h${Math.min(level + 2, 6)}`, {}, 0],
  },
  plain_text: { ...CODE, marks: "protected", render: () => ["div", { class: "plain-text" }, 0] },
  code_block: { ...CODE, group: "block", marks: "", defaults: { info: "" }, render: () => ["pre", {}, 0] },
  raw_block: { ...CODE, group: "block", marks: "", render: () => ["pre", { class: "raw" }, 0] },
  blockquote: { group: "block", content: "block+", defining: true, render: () => ["blockquote", {}, 0] },
  horizontal_rule: { group: "block", render: () => ["hr", {}] },
  bullet_list: {
    group: "block",
    content: "list_item+",
    defaults: { marker: "-", is_tight: true },
    render: () => ["ul", {}, 0],
  },
  ordered_list: {
    group: "block",
    content: "list_item+",
    defaults: { marker: ".", is_tight: true, start: 1 },
    render: ({ start }) => ["ol", { start }, 0],
  },
  list_item: { content: "block+", defining: true, render: () => ["li", {}, 0] },
  table: {
    group: "block",
    content: "table_row+",
    tableRole: "table",
    isolating: true,
    defaults: { source: null },
    render: () => ["table", {}, ["tbody", 0]],
  },
  table_row: { content: "table_cell*", tableRole: "row", defaults: { source: null }, render: () => ["tr", {}, 0] },
  table_cell: {
    content: format === "docx" ? "block+" : "paragraph",
    tableRole: "cell",
    isolating: true,
    defaults: { source: null, colspan: 1, rowspan: 1, colwidth: null, align: "", is_gap: false },
    render: ({ colspan, rowspan, align, is_gap }) => ["td", { colspan, rowspan, class: is_gap ? "gap" : align }, 0],
  },
  block_object: {
    group: "block",
    defaults: { source: null, label: "" },
    render: ({ label }) => ["div", { class: "object" }, label],
  },
  text: { group: "inline" },
  object: {
    group: "inline",
    inline: true,
    defaults: { source: null, label: "" },
    render: ({ label }) => ["span", { class: "object" }, label],
  },
  line_break: {
    group: "inline",
    inline: true,
    selectable: false,
    linebreakReplacement: true,
    leafText: () => "\n",
    defaults: { is_soft: false },
    render: () => ["br", {}],
    parseDOM: [{ tag: "br", priority: 0 }],
  },
});

// A link is no `a` element, so that no click can request its target.
const MARK_SPECS = {
  link: {
    inclusive: false,
    defaults: { href: "", title: "", required_text: "" },
    render: ({ href }) => ["span", { class: "link", title: href }, 0],
  },
  em: { render: () => ["em", {}, 0] },
  strong: { render: () => ["strong", {}, 0] },
  strike: { render: () => ["s", {}, 0] },
  code: { inclusive: false, render: () => ["code", {}, 0] },
  run: { defaults: { source: null, style: "", is_field: false }, render: ({ style }) => ["span", { class: style }, 0] },
  protected: { inclusive: false, render: () => ["span", {}, 0] },
};

// Only elements with an attribute named after `runId` are parsed. So content that is copied within
// the document keeps its formatting, and any other is pasted as text, without links or pictures.
export function buildSchema(format, runId) {
  const completeSpec = ([name, { defaults = {}, render, parseDOM = [], ...spec }]) => {
    if (!render) return [name, spec];
    const attribute = `data-${name}-${runId}`;
    const toDOM = ({ attrs }) => render(attrs).with(1, { ...render(attrs)[1], [attribute]: JSON.stringify(attrs) });
    const rule = { tag: `[${attribute}]`, getAttrs: (element) => JSON.parse(element.getAttribute(attribute)) };
    const attrs = Object.fromEntries(Object.entries(defaults).map(([key, value]) => [key, { default: value }]));
    return [name, { ...spec, attrs, toDOM, parseDOM: [spec.code ? { ...rule, preserveWhitespace: "full" } : rule, ...parseDOM] }];
  };
  const completeSpecs = (specs) => Object.fromEntries(Object.entries(specs).map(completeSpec));
  return new Schema({ nodes: completeSpecs(listNodeSpecs(format)), marks: completeSpecs(MARK_SPECS) });
}
