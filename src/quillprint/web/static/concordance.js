// Turns each distinctive word of an exploration into a button that shows its concordance.

import { onClick, post } from "./requests.js";

const dialog = document.querySelector("#concordance");

for (const word of document.querySelectorAll(".word-list .word")) {
  const properties = { type: "button", className: "quiet word", ariaHasPopup: "dialog", textContent: word.textContent };
  word.replaceWith(Object.assign(document.createElement("button"), properties));
}
for (const list of document.querySelectorAll(".word-list")) list.dataset.field = "";
document.querySelector("#word-hint")?.replaceChildren("Click a word to see it in context.");

onClick("button.word", async (button) => {
  const body = new FormData();
  body.set("word", button.textContent);
  dialog.lastElementChild.innerHTML = await (await post(dialog.dataset.url, body)).text();
  dialog.showModal();
  dialog.scrollTop = 0;
});
dialog.querySelector(".close").addEventListener("click", () => dialog.close());
