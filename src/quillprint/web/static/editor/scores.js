// The attributors' scores, the marked spans and the revealing sentences, after every change.

import { clearErrors, showError } from "../requests.js";
import { getRevision, locateItems } from "./revisions.js";
import { postDocument, root } from "./server.js";

const panel = root.querySelector("#scores");

export class Scores {
  #revision = null;
  #scoredDoc = null;
  #isRunning = false;
  #response = { highlights: [], sentences: [], scores: [] };

  // `onUpdate` is called after each response.
  constructor(view, onUpdate) {
    Object.assign(this, { view, onUpdate });
  }

  get isCurrent() {
    return this.#scoredDoc === this.view.state.doc;
  }

  listHighlights(state) {
    return this.#locate(this.#response.highlights, state);
  }

  listSentences() {
    return this.#locate(this.#response.sentences, this.view.state, { keepsChanged: true });
  }

  #locate(items, state, options) {
    return this.#revision ? locateItems(items, this.#revision, getRevision(state), options) : [];
  }

  // Send one request at a time, and then one more if the document has changed.
  async update() {
    if (this.#isRunning || this.isCurrent) return;
    this.#isRunning = true;
    panel.ariaBusy = "true";
    try {
      while (!this.isCurrent) {
        const { state } = this.view;
        const response = await postDocument("scores", state, { previous_scores: this.#response.scores });
        [this.#response, this.#revision, this.#scoredDoc] = [await response.json(), getRevision(state), state.doc];
        panel.innerHTML = this.#response.scores_html;
        root.querySelector("#markers").innerHTML = this.#response.markers_html;
        this.onUpdate();
      }
      clearErrors(panel.parentElement);
      panel.ariaBusy = "false";
    } catch (error) {
      this.#scoredDoc = null;
      panel.replaceChildren();
      showError(error, panel, { focus: false });
    } finally {
      this.#isRunning = false;
    }
  }
}
