// Requests for more suggestions. They arrive one by one while the user goes on editing.

import { clearErrors, post, showError } from "../requests.js";
import { getRevision, locateItems } from "./revisions.js";
import { postDocument, readEvents, root } from "./server.js";
import { Suggestion, hasSameRange } from "./suggestions.js";

const panel = root.querySelector("#search");
const [progressPanel, statusLine] = [panel.querySelector("#search-progress"), panel.querySelector("#search-status")];

export class SuggestionSearch {
  // The suggestions in the list, and the alternatives that are shown under a sentence.
  listed = [];
  alternatives = [];
  #failures = [];
  #controller = null;
  #attempt = 0;
  #offeredSentences = new Set();

  // `onUpdate` is called when suggestions have arrived.
  constructor(view, onUpdate) {
    Object.assign(this, { view, onUpdate });
    panel.querySelector("#stop-search").addEventListener("click", () => this.#controller?.abort());
  }

  // Return the number of `items` that are new. Those of one call are compatible, unless sentences.
  addSuggestions(items, state, destination = this.listed) {
    const [batch, current] = [Symbol(), this.view.state];
    const existing = Map.groupBy([...new Set([...this.listed, ...destination])], (suggestion) => suggestion.new);
    const isDuplicate = (suggestion) =>
      existing.get(suggestion.new)?.some((other) => other.getStatus(current) !== "withdrawn" && hasSameRange(other, suggestion, current));
    const added = items
      .map((data) => new Suggestion(data, state, data.is_sentence ? Symbol() : batch))
      .filter((suggestion) => !isDuplicate(suggestion));
    destination.push(...added);
    return added.length;
  }

  // Return the sentences for which the language model had no faithful rewrite, as highlights.
  listFailures(current) {
    return this.#failures.flatMap(({ failure, state }) => locateItems([failure], getRevision(state), getRevision(current)));
  }

  // `mode` is "edits", "variants" or "rewrites". Without `ranges`, the whole draft is searched.
  // Return a description of the outcome, if the search ran to its end or was stopped.
  async run(mode, ranges = null) {
    clearErrors(panel);
    const showFailure = (error) => showError(error, panel, { focus: false });
    if (mode === "rewrites" && !(await this.#confirmDownload().catch(showFailure))) return;
    this.#controller?.abort();
    const controller = (this.#controller = new AbortController());
    const counts = { added: 0, failed: 0 };
    showProgress({ task: "Reading the draft" });
    statusLine.textContent = "";
    await this.#receive(mode, ranges, { counts, signal: controller.signal, onProgress: showProgress }).catch(showFailure);
    if (this.#controller !== controller) return;
    if (progressPanel.contains(document.activeElement)) statusLine.focus();
    progressPanel.hidden = true;
    return (statusLine.textContent = panel.querySelector(".error") ? "The search failed." : describeOutcome(counts, controller.signal.aborted));
  }

  // Fetch the rules' variants of each of `sentences` once, without a progress bar.
  async offerVariants(sentences) {
    const newSentences = sentences.filter(({ text }) => !this.#offeredSentences.has(text));
    newSentences.forEach(({ text }) => this.#offeredSentences.add(text));
    if (!newSentences.length) return;
    // The scores' request reports a server that does not answer.
    await this.#receive("variants", newSentences.map(({ range }) => range)).catch(() => {});
  }

  async #receive(mode, ranges, { counts = {}, signal, onProgress } = {}) {
    const { state } = this.view;
    const settings = Object.fromEntries(new FormData(panel.querySelector("form")));
    const attempt = mode === "rewrites" ? this.#attempt++ : 0;
    const response = await postDocument("suggestions", state, { mode, ranges, settings, attempt }, signal);
    for await (const { progress, suggestions = [], failure } of readEvents(response)) {
      if (progress) {
        onProgress?.(progress);
        continue;
      }
      // The list has each sentence's best rewrite. The others are shown if the sentence is revealing.
      const listedCount = ranges ? 0 : mode === "edits" ? suggestions.length : 1;
      counts.added += this.addSuggestions(suggestions.slice(0, listedCount), state);
      const alternativeCount = this.addSuggestions(suggestions.slice(listedCount), state, this.alternatives);
      if (ranges) counts.added += alternativeCount;
      if (failure) {
        this.#failures.unshift({ failure, state });
        counts.failed++;
      }
      this.onUpdate();
    }
  }

  async #confirmDownload() {
    const description = await (await post(`runs/${root.dataset.run}/editor/download-size`)).json();
    return !description || confirm(`${description}\n\nDownload now?`);
  }
}

function showProgress({ task, done, total }) {
  const bar = progressPanel.querySelector("progress");
  progressPanel.hidden = false;
  progressPanel.querySelector("#search-task").textContent = total > 1 ? `${task}: ${done} of ${total}` : task;
  if (done) bar.value = done / total;
  else bar.removeAttribute("value");
}

function describeOutcome({ added, failed }, wasStopped) {
  const parts = [
    wasStopped && "Stopped.",
    `${added || "No"} new suggestion${added > 1 ? "s" : ""}.`,
    failed && `The model had no faithful rewrite for ${failed} marked sentence${failed > 1 ? "s" : ""}.`,
  ];
  return parts.filter(Boolean).join(" ");
}
