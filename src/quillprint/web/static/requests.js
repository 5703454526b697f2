// Requests to the server, and error messages beside the field that caused them.

export class RequestError extends Error {
  constructor(message, field = "") {
    super(message);
    this.field = field;
  }
}

export async function sendRequest(url, options = {}) {
  let response;
  try {
    response = await fetch(url, options);
  } catch (error) {
    if (error.name === "AbortError") throw error;
    throw new RequestError(
      "Quillprint did not answer, or a file could not be opened. If Quillprint has stopped, " +
        "copy anything that you typed, and start it again.",
    );
  }
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.includes("json")) {
    throw new RequestError(await response.text());
  }
  const { message, field } = await response.json();
  throw new RequestError(message, field);
}

export const post = (url, body, options) => sendRequest(url, { method: "POST", body, ...options });

export function clearErrors(container) {
  container.querySelectorAll(".error").forEach((element) => element.remove());
}

// Show `error` beside the field that it names, or else beside `control`.
export function showError(error, control, { focus = true } = {}) {
  if (error.name === "AbortError") return;
  const namedField = error.field && control.closest("form")?.querySelector(
    `[data-field="${CSS.escape(error.field)}"], [name="${CSS.escape(error.field)}"]`,
  );
  const container = (namedField || control).closest("[data-field]");
  const alert = Object.assign(document.createElement("p"), {
    className: "error",
    role: "alert",
    tabIndex: -1,
    textContent: error.message,
  });
  clearErrors(container);
  container.append(alert);
  if (!focus) return;
  container.closest("details")?.setAttribute("open", "");
  alert.focus();
}

// Ignore clicks on a button while its `handler` runs, and show any error beside the button.
export function onClick(selector, handler) {
  document.addEventListener("click", async ({ target }) => {
    const button = target.closest(selector);
    if (!button || button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    clearErrors(button.closest("[data-field]"));
    try {
      await handler(button);
    } catch (error) {
      showError(error, button);
    } finally {
      button.ariaBusy = null;
    }
  });
}

export async function saveResponse(response, fileName) {
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
