// The editor's requests. Each one sends the document, since the server does not follow its changes.

import { RequestError, post } from "../requests.js";

export const root = document.querySelector("#editor");

export const postDocument = (path, state, fields = {}, signal = null) =>
  post(`runs/${root.dataset.run}/editor/${path}`, JSON.stringify({ document: state.doc, ...fields }), {
    headers: { "Content-Type": "application/json" },
    signal,
  });

// Yield the JSON value of each line of `response` as it arrives.
export async function* readEvents(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let buffer = "", chunk; !(chunk = await reader.read()).done; ) {
    const lines = (buffer + chunk.value).split("\n");
    buffer = lines.pop();
    for (const event of lines.map((line) => JSON.parse(line))) {
      if (event.error) throw new RequestError(event.error);
      yield event;
    }
  }
}
