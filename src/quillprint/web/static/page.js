// The buttons on every page: examples, downloads and stopping the server.

import "./forget.js";
import { onClick, post, saveResponse, sendRequest } from "./requests.js";

onClick("[data-example]", async (button) => {
  const run = await (await post(`${button.dataset.example}/example`)).json();
  location.assign(run.address);
});

// The editor's files are made from the text in this tab, so it fetches them itself.
if (!document.querySelector("#editor")) {
  onClick("[data-download]", async ({ dataset: { run, download } }) => {
    await saveResponse(await sendRequest(`runs/${run}/${download}`), download);
  });
}

onClick("#stop", async (button) => {
  if (!confirm("Stop Quillprint? Results that you have not downloaded will be gone.")) return;
  await post("stop");
  const message = "Quillprint has stopped, and has forgotten your texts. You can close this tab.";
  const alert = Object.assign(document.createElement("strong"), { role: "alert", textContent: message });
  button.parentElement.replaceChildren(alert);
});

// A table or figure that is wider than its container can then be scrolled by keyboard.
const overflowObserver = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth) target.tabIndex = 0;
    else target.removeAttribute("tabindex");
  }
});
document.querySelectorAll(".scroll").forEach((element) => overflowObserver.observe(element));
