// A job's form: start the run, poll it, cancel it, and open its result.

import { InputField } from "./input-field.js";
import { RequestError, clearErrors, post, sendRequest, showError } from "./requests.js";

const form = document.querySelector("#job");
const progressPanel = document.querySelector("#progress");
const hasResult = document.querySelector("#result") !== null;
const limits = JSON.parse(form.dataset.limits);
const inputFields = [...form.querySelectorAll(".input-field")].map(
  (element) => new InputField(element, limits, storeCorpusIdsInUrl),
);
let isBusy = false;

const getCorpusId = (fieldName) => form.querySelector(`[data-corpus-id][name="${fieldName}"]`).value;

// Reloading the page, or returning to it, then restores the texts as they are now.
function storeCorpusIdsInUrl() {
  const query = new URLSearchParams(location.search);
  for (const { name, value } of form.querySelectorAll("[data-corpus-id]")) query.set(name, value);
  history.replaceState(null, "", `${form.dataset.job}?${query}`);
  document.querySelector("#outdated")?.removeAttribute("hidden");
  for (const link of document.querySelectorAll("[data-corpus-of]")) {
    link.search = link.search.replace(/=.*/, `=${getCorpusId(link.dataset.corpusOf)}`);
  }
}

async function flushInputFields() {
  for (const field of inputFields) await field.flush();
}

async function startRun() {
  await flushInputFields();
  const run = await (await post(`${form.dataset.job}/runs`, new FormData(form))).json();
  // Back from the result then shows this form as it was submitted.
  if (!hasResult) history.replaceState(null, "", `${form.dataset.job}?form=${run.id}`);
  await pollRun(run.id);
}

async function pollRun(runId) {
  const startTime = Date.now();
  progressPanel.querySelector("#cancel").onclick = () => post(`runs/${runId}/cancel`).catch(() => {});
  form.inert = true;
  progressPanel.hidden = false;
  progressPanel.scrollIntoView({ block: "nearest" });
  progressPanel.focus({ preventScroll: true });
  for (let delayMs = 50; ; delayMs = Math.min(2 * delayMs, 400)) {
    const run = await (await sendRequest(`runs/${runId}`)).json();
    if (run.state === "done") return openResult(run.address);
    if (run.state === "failed") throw new RequestError(run.error.message, run.error.field);
    if (run.state === "cancelled") throw new RequestError("Cancelled. Your texts and settings are as you left them.");
    showProgress(run, (Date.now() - startTime) / 1000);
    await new Promise((resolve) => setTimeout(resolve, delayMs));
  }
}

// If `url` is already this page's, the browser would restore the scroll position.
function openResult(url) {
  scrollTo(0, 0);
  location.assign(url);
}

function showProgress({ task, done, total, notice }, seconds) {
  const [bar, title] = [progressPanel.querySelector("progress"), progressPanel.querySelector("#task")];
  if (title.textContent !== task) title.textContent = task;
  if (done) bar.value = done / total;
  else bar.removeAttribute("value");
  const steps = total > 1 ? `${done} of ${total} · ` : "";
  progressPanel.querySelector("#elapsed").textContent = `${steps}${Math.floor(seconds)} s`;
  progressPanel.querySelector("#last-notice").textContent = notice;
}

async function runExclusively(task) {
  if (isBusy) return;
  isBusy = true;
  clearErrors(form);
  const error = await task().catch((reason) => reason);
  isBusy = form.inert = false;
  progressPanel.hidden = true;
  if (error) showError(error, form.querySelector("#start"));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  runExclusively(startRun);
});
// A button with data-resubmit="NAME" first sets the control NAME to its own value.
for (const button of document.querySelectorAll("[data-resubmit]")) {
  button.addEventListener("click", () => {
    if (button.dataset.resubmit) form.elements[button.dataset.resubmit].value = button.value;
    runExclusively(startRun);
  });
}
// Corrections that are typed but not yet saved are saved before a link leaves the page.
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href]:not([href^='#'])");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || isBusy) return;
  if (!inputFields.some((field) => field.hasUnsavedCorrections)) return;
  event.preventDefault();
  runExclusively(async () => {
    await flushInputFields();
    location.assign(link.href);
  });
});
form.elements.encoding?.addEventListener("change", InputField.repeatLastUpload);
// The browser would navigate to a file that is dropped outside an input field.
for (const eventType of ["dragover", "drop"]) {
  addEventListener(eventType, (event) => {
    if (event.dataTransfer.types.includes("Files")) event.preventDefault();
  });
}
if (form.dataset.pendingRun) runExclusively(() => pollRun(form.dataset.pendingRun));
