// "Forget" clears every tab: at once in this browser, and in another when its tab is next used.

import { onClick, post, sendRequest } from "./requests.js";

const channel = new BroadcastChannel(new URL("./", location).pathname);
// The result is null if the server has stopped. The page then stays, so that its text can be copied.
const fetchGeneration = () => sendRequest("session/generation").then((response) => response.json(), () => null);
const generation = fetchGeneration();

function clearPage() {
  dispatchEvent(new Event("forget"));
  document.body.replaceChildren();
  location.replace("./");
}

async function checkGeneration() {
  const generations = [await generation, await fetchGeneration()];
  if (!generations.includes(null) && generations[0] !== generations[1]) clearPage();
}

channel.addEventListener("message", clearPage);
addEventListener("focus", checkGeneration);
document.addEventListener("visibilitychange", () => document.hidden || checkGeneration());

onClick("#forget", async () => {
  if (!confirm("Forget every text and result, in all tabs? Your own files are not touched.")) return;
  await post("forget");
  channel.postMessage("forget");
  clearPage();
});
