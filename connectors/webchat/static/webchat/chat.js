// Joins the parts of the chat page.

import { Composer } from "./composer.js";
import { Frame } from "./frame.js";
import { Log, setText } from "./log.js";
import { Outbox } from "./outbox.js";
import { Parts } from "./parts.js";
import { Poller } from "./poller.js";
import { Server } from "./server.js";

const options = JSON.parse(document.getElementById("options").textContent);
const problems = { writing: null, sending: null, reading: null };
let latest = { typing: false, person: null };

const server = new Server(options);
const poller = new Poller({ look, pace });

const parts = new Parts(options, { fetchFile: (id) => server.fetchFile(id), choose: send });

const log = new Log(options, parts, {
  retry() {
    report({ sending: null });
    outbox.flush();
    composer.offerFocus(); // The button that had the focus is gone.
  },
});

const outbox = new Outbox(options, server, {
  status: (message, status) => log.showOwn(message, status),
  sent() {
    report({ sending: null });
    poller.wake();
  },
  failed(problem) {
    report({ sending: problem.kind });
  },
  refused(message, kind) {
    log.remove(message);
    composer.putBack(message.text, ["tooLong", "tooManyFiles"].includes(kind) ? message.file : null);
    report({ writing: kind });
  },
});

const composer = new Composer(options, { send, problem: (kind) => report({ writing: kind }) });

const frame = new Frame({
  opened() {
    log.goToEnd();
    composer.offerFocus();
    poller.wake();
  },
});

function send(text, file) {
  outbox.add(text, file);
  log.goToEnd();
}

// What a reload left unsent goes once the history is drawn, so that it stays below it.
let hasLooked = false;

async function look() {
  try {
    return await showNews();
  } finally {
    if (!hasLooked) outbox.flush();
    hasLooked = true;
  }
}

async function showNews() {
  let conversation;
  try {
    conversation = await server.read();
  } catch (problem) {
    // One lost poll is not worth an alarm, and a limit on reading is not the visitor's doing.
    if (poller.failures > 0 && problem.kind !== "rateLimited") report({ reading: problem.kind });
    throw problem;
  }
  if (conversation) {
    latest = conversation;
    outbox.confirm(conversation.messages.map((message) => message.id));
    if (log.show(conversation)) frame.tell("reply");
  }
  log.startAnnouncing();
  report({ reading: navigator.onLine ? null : problems.reading, sending: outbox.isEmpty ? null : problems.sending });
  if (problems.sending === "offline" && navigator.onLine) outbox.flush();
  return conversation !== null;
}

function pace() {
  if (latest.typing) return "awaitingBot";
  if (frame.isHidden) return "hidden";
  return latest.person ? "withPerson" : "idle";
}

function report(changes) {
  Object.assign(problems, changes);
  const kind = problems.writing ?? problems.sending ?? problems.reading;
  setText(document.getElementById("problem"), options.problems[kind] ?? "");
}

window.addEventListener("beforeunload", (event) => outbox.hasFile && event.preventDefault());
window.addEventListener("offline", () => report({ reading: "offline" }));
window.addEventListener("online", () => poller.wake());
window.addEventListener("storage", () => poller.wake()); // Another tab has begun the conversation.
document.addEventListener("visibilitychange", () => document.hidden || poller.wake());

composer.restore();
if (!frame.isEmbedded) composer.offerFocus();
poller.wake();
