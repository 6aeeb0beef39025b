// The server draws everything. This keeps the page fresh, and sends its forms without leaving it.
"use strict";

const say = document.getElementById("say");
const replying = document.getElementById("replying");
const toast = document.getElementById("toast");
const stopped = "The demo has stopped.";
let toastTimer;

function tell(text) {
  toast.textContent = text;
  toast.hidden = !text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), 5000);
}

// drawn has each live child as the server drew it, before the visitor expanded anything in it.
const drawn = new WeakMap();

// patch leaves in place each child that has not changed, so that it keeps its focus, selection and open quotes.
function patch(live, fresh) {
  const wanted = [...fresh.children].map((child) => {
    const old = document.getElementById(child.id);
    return (drawn.get(old) ?? old)?.isEqualNode(child) ? old : child;
  });
  [...live.children].filter((child) => !wanted.includes(child)).forEach((child) => child.remove());
  wanted.forEach((child, i) => live.children[i] === child || live.insertBefore(child, live.children[i] ?? null));
}

async function refresh() {
  try {
    const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
    for (const live of document.querySelectorAll("[data-live]")) patch(live, page.getElementById(live.id));
  } catch {
    tell(stopped);
  }
  setTimeout(refresh, 300);
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const form = event.target;
  const body = new URLSearchParams(new FormData(form, event.submitter));
  form.reset();
  tell(await fetch(form.action, { method: "POST", body }).then((answer) => answer.text(), () => stopped));
});

function toggle(quote) {
  const message = quote.closest("article");
  if (!drawn.has(message)) drawn.set(message, message.cloneNode(true));
  quote.ariaExpanded = quote.ariaExpanded !== "true";
}

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  if (event.target.matches(".expandable_blockquote")) toggle(event.target);
  if (event.target === say.elements.text && !event.shiftKey) {
    event.preventDefault();
    say.requestSubmit();
  }
});

document.addEventListener("click", ({ target }) => {
  const quote = target.closest(".expandable_blockquote");
  if (quote) toggle(quote);
  if (target.dataset.opens) tell("In Telegram, this opens " + target.dataset.opens);
  if (target.dataset.reply) {
    say.elements.reply.value = target.dataset.reply;
    replying.textContent = "✕ Replying to " + target.closest(".bubble").querySelector(".text").textContent.split("\n")[0];
    replying.hidden = false;
    say.elements.text.focus();
  }
});

say.addEventListener("reset", () => {
  say.elements.reply.value = "";
  replying.hidden = true;
});

// A change of topic loads the page again, which would lose what has been typed.
for (const field of document.querySelectorAll("[name=text]")) {
  const key = field.form.id;
  field.value = sessionStorage.getItem(key) ?? "";
  addEventListener("pagehide", () => sessionStorage.setItem(key, field.value));
}

refresh();
