// An input field: uploads files, directories and pasted text, and sends corrections of authors.

import { RequestError, clearErrors, post, showError } from "./requests.js";

export class InputField {
  static #lastUpload; // { field, body, corpusId } if the page's latest update added files
  #pendingUpdate = Promise.resolve();
  #abortController;

  constructor(element, limits, onChange) {
    Object.assign(this, { element, limits, onChange });
    element.addEventListener("click", ({ target }) => this.#handleClick(target.closest("button")));
    element.addEventListener("change", ({ target }) => this.#handleFileSelection(target));
    element.addEventListener("input", () => this.#toggleSaveButton());
    element.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      if (!event.target.matches("input[data-param]")) return;
      event.preventDefault();
      this.#enqueue(() => this.#sendUpdate(this.#buildFormData(event.target.closest(".paste") !== null)));
    });
    this.#listenForDrops();
  }

  // Read the files that were added last again, with the encoding that the form now has.
  static repeatLastUpload() {
    const { field, body, corpusId } = InputField.#lastUpload ?? {};
    if (field && !field.hasUnsavedCorrections) field.#enqueue(() => field.#sendUpdate(body, corpusId));
  }

  get hasUnsavedCorrections() {
    return this.#getChangedInputs().length > 0;
  }

  // Wait for pending uploads, and send what was typed but not yet submitted, if it is visible.
  async flush() {
    await this.#pendingUpdate;
    const body = this.#buildFormData(!this.#query(".paste").hidden);
    if (this.hasUnsavedCorrections || body.get("text")?.trim()) await this.#sendUpdate(body);
  }

  #query(selector) {
    return this.element.querySelector(selector);
  }

  #enqueue(task) {
    const promise = this.#pendingUpdate.then(task);
    this.#pendingUpdate = promise.catch((error) => showError(error, this.element));
  }

  #handleClick(button) {
    const dataset = button?.dataset ?? {};
    if ("choose" in dataset) this.#query(`[data-picker="${dataset.choose}"]`).click();
    if ("paste" in dataset) this.#togglePasteArea(button.ariaExpanded === "false");
    if ("abort" in dataset) this.#abortController.abort();
    if ("use" in dataset) this.#enqueue(() => this.#sendUpdate(new FormData(), dataset.use));
    if ("save" in dataset) {
      this.#enqueue(() => {
        const body = this.#buildFormData(false);
        if (dataset.save) body.set(dataset.save, "on");
        return this.#sendUpdate(body);
      });
    }
    if ("add" in dataset) {
      this.#enqueue(() => {
        if (!this.#query("textarea").value.trim()) throw new RequestError("Paste some text first.");
        return this.#sendUpdate(this.#buildFormData(true));
      });
    }
  }

  #togglePasteArea(isVisible) {
    this.#query("[data-paste]").ariaExpanded = String(isVisible);
    this.#query(".paste").hidden = !isVisible;
    if (isVisible) this.#query("textarea").focus();
  }

  #handleFileSelection(input) {
    if (!input.dataset.picker || !input.files.length) return;
    const files = [...input.files].map((file) => [file.webkitRelativePath || file.name, file]);
    input.value = "";
    this.#enqueue(() => this.#uploadFiles(files, input.dataset.picker === "table" ? "table" : "files"));
  }

  #listenForDrops() {
    const hasFiles = (event) => event.dataTransfer.types.includes("Files");
    this.element.addEventListener("dragover", (event) => {
      this.element.classList.toggle("drag-over", hasFiles(event));
    });
    this.element.addEventListener("dragleave", () => this.element.classList.remove("drag-over"));
    this.element.addEventListener("drop", (event) => {
      this.element.classList.remove("drag-over");
      if (!hasFiles(event)) return;
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const entries = items.map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
      this.#enqueue(async () => this.#uploadFiles((await Promise.all(entries.map(listFiles))).flat(), "files"));
    });
  }

  #uploadFiles(files, partName) {
    if (!files.length) throw new RequestError("That folder is empty. Choose one that holds texts.");
    if (files.length > this.limits.files) {
      throw new RequestError(`Add at most ${this.limits.files.toLocaleString("en")} files at a time.`);
    }
    // Each file's name and headers count towards the limit too.
    const size = files.reduce((sum, [name, file]) => sum + file.size + 3 * name.length + 300, 0);
    if (size > this.limits.bytes) throw new RequestError(this.limits.message);
    const body = this.#buildFormData(false);
    files.forEach(([name, file]) => body.append(partName, file, name));
    return this.#sendUpdate(body);
  }

  #getChangedInputs() {
    const inputs = [...this.element.querySelectorAll(".input-contents [data-param]")];
    return inputs.filter((input) => input.checked || input.value !== (input.getAttribute("value") ?? "on"));
  }

  #toggleSaveButton() {
    this.#query(".unsaved")?.toggleAttribute("hidden", !this.hasUnsavedCorrections);
  }

  #buildFormData(includePasted) {
    const body = new FormData();
    const pasteInputs = includePasted ? this.element.querySelectorAll(".paste [data-param]") : [];
    for (const input of [...this.#getChangedInputs(), ...pasteInputs]) body.set(input.dataset.param, input.value);
    // The server renders the chosen authors again, under their new names.
    for (const input of this.element.querySelectorAll(".input-contents [name]:not([data-corpus-id])")) {
      if (input.type !== "checkbox" || input.checked) body.set(`choice:${input.name}`, input.value);
    }
    return body;
  }

  async #sendUpdate(body, corpusId = this.#query("[data-corpus-id]").value) {
    body.set("corpus_id", corpusId);
    const hasFiles = body.has("files") || body.has("table");
    if (hasFiles) body.set("encoding", document.querySelector("[name=encoding]")?.value ?? "");
    InputField.#lastUpload = hasFiles ? { field: this, body, corpusId } : undefined;
    clearErrors(this.element);
    this.#abortController = new AbortController();
    this.#query(".reading").hidden = false;
    try {
      const response = await post(this.element.dataset.url, body, { signal: this.#abortController.signal });
      this.#replaceContents(await response.text());
    } catch (error) {
      error.field = this.element.dataset.field;
      throw error;
    } finally {
      this.#query(".reading").hidden = true;
    }
    if (body.get("text")?.trim()) {
      this.element.querySelectorAll(".paste [data-param]").forEach((input) => (input.value = ""));
      this.#togglePasteArea(false);
    }
    if (!document.activeElement.matches("a, button, input, select, textarea") || document.activeElement.closest("[hidden]")) {
      (this.#query(".summary strong") ?? this.#query("[data-choose]")).focus({ preventScroll: true });
    }
    this.onChange();
  }

  // Replace the contents, but keep whether the list of texts is open.
  #replaceContents(html) {
    const contents = this.#query(".input-contents");
    const wasOpen = contents.querySelector("details")?.open ?? false;
    contents.innerHTML = html;
    contents.querySelector("details")?.toggleAttribute("open", wasOpen);
    this.#query("[role=status]").textContent = this.#query(".summary strong")?.textContent ?? "Removed.";
  }
}

// Return a [path, file] pair for each file in a dropped entry.
async function listFiles(entry) {
  if (entry instanceof File) return [[entry.name, entry]];
  if (entry.isFile) return [[entry.fullPath, await new Promise(entry.file.bind(entry))]];
  const reader = entry.createReader();
  const files = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length; ) {
    files.push(...(await Promise.all(batch.map(listFiles))).flat());
  }
  return files;
}
