// Every page works without this. It adds local times, updates, the check while one types, and the
// way back from a link into a session on loopback.
"use strict";

const UPDATE_MILLIS = 3000;
const BUSY_UPDATE_MILLIS = 700;
const CHECK_DELAY_MILLIS = 350;
const LARGE_FORM_CHARACTERS = 100000;
const UNITS = [["day", 86400], ["hour", 3600], ["minute", 60]];

// On loopback, a session's paths start with a secret. Unlike cookies, storage is kept apart by port.
const base = document.body.dataset.base;

const localTime = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const fullTime = new Intl.DateTimeFormat(undefined, { dateStyle: "full", timeStyle: "long" });
const relativeTime = new Intl.RelativeTimeFormat("en");

function fromNow(time) {
  const seconds = (time - Date.now()) / 1000;
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= (size === 60 ? size : 2 * size));
  if (!unit) return seconds < 5 ? "just now" : "in less than a minute";
  return relativeTime.format(Math.trunc(seconds / unit[1]), unit[0]);
}

function showTimes() {
  for (const element of document.querySelectorAll("time")) {
    const time = new Date(element.dateTime);
    const text = "relative" in element.dataset ? fromNow(time) : localTime.format(time);
    if (element.textContent !== text) element.textContent = text;
    element.title = fullTime.format(time);
  }
}

async function fetchPage(url, options) {
  const response = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(20000), ...options });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

// Each part is replaced only when the server's text for it has changed, so reading is not disturbed.
function keepUpToDate() {
  const parts = () => [...document.querySelectorAll("[data-live]")];
  const served = new Map(parts().map((part) => [part.id, part.outerHTML]));
  const url = document.querySelector("main [data-live]") ? location.pathname + location.search : `${base}/status`;
  let isPressed = false;
  addEventListener("pointerdown", () => (isPressed = true));
  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (isPressed = false));

  async function update() {
    try {
      const page = await fetchPage(url);
      for (const part of parts()) {
        const fresh = page.getElementById(part.id);
        if (!fresh || isPressed || fresh.outerHTML === served.get(part.id)) continue;
        served.set(part.id, fresh.outerHTML);
        const focused = part.contains(document.activeElement) && document.activeElement.id;
        part.toggleAttribute("data-busy", "busy" in fresh.dataset);
        part.replaceChildren(...fresh.childNodes);
        if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
      }
      document.getElementById("stale").hidden = true;
    } catch {
      document.getElementById("stale").hidden = false;
    }
    showTimes();
  }

  function later() {
    const delay = document.querySelector("[data-busy]") ? BUSY_UPDATE_MILLIS : UPDATE_MILLIS;
    setTimeout(() => (document.hidden ? later() : update().then(later)), delay);
  }

  if (served.size > 0) {
    document.addEventListener("visibilitychange", () => document.hidden || update());
    later();
  }
}

function checkWhileTyping(form) {
  const editor = form.elements.yaml;
  const results = document.getElementById("check");
  let timer;
  editor.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const text = editor.value;
      const body = new URLSearchParams(new FormData(form));
      const page = await fetchPage(form.dataset.check, { method: "POST", body }).catch(() => null);
      if (text !== editor.value) return;
      results.replaceChildren(...(page ? page.body.childNodes : ["The text could not be checked."]));
    }, CHECK_DELAY_MILLIS);
  });
}

function goToLine(event) {
  const number = Number(event.target.dataset?.line);
  if (!number) return;
  const editor = document.getElementById("f-yaml");
  const lines = editor.value.split("\n");
  const start = lines.slice(0, number - 1).reduce((length, line) => length + line.length + 1, 0);
  editor.focus();
  editor.setSelectionRange(start, start + (lines[number - 1] ?? "").length);
  editor.scrollTop = (number - 5) * parseFloat(getComputedStyle(editor).lineHeight);
}

function warnBeforeLeaving(form) {
  let isUnsaved = "unsaved" in form.dataset;
  form.addEventListener("input", () => (isUnsaved = true));
  form.addEventListener("submit", (event) => (isUnsaved &&= event.defaultPrevented));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
}

// A browser may refuse storage. Its user then has to sign in more often.
function latestBase() {
  try {
    return localStorage.getItem("base") ?? "";
  } catch {
    return base;
  }
}

function rememberBase() {
  try {
    localStorage.setItem("base", base);
  } catch {}
}

function isSignedIn() {
  return fetchPage(`${latestBase()}/status`).then(() => true, () => false);
}

// A link from elsewhere has no base, so the browser sent no cookie and was led to the sign-in.
async function resumeSession(form) {
  if (latestBase() && new URLSearchParams(location.search).has("next") && (await isSignedIn())) {
    location.replace(latestBase() + form.elements.next.value + location.hash);
  }
}

// The person may have signed in again in another tab. The Studio then asks them to confirm the form.
function sendToLatestSession(form) {
  const path = form.getAttribute("action").slice(base.length);
  form.addEventListener("submit", () => form.setAttribute("action", latestBase() + path));
}

// The Studio shows a form again to someone who is signed out, but not a large one.
function holdBackLargeForm(form) {
  let isChecked = false;
  form.addEventListener("submit", async (event) => {
    if (isChecked || `${new URLSearchParams(new FormData(form))}`.length < LARGE_FORM_CHARACTERS) return;
    event.preventDefault();
    isChecked = await isSignedIn();
    if (isChecked) form.requestSubmit(event.submitter);
    else alert("Nothing was sent. The Studio cannot be reached, or you are signed out. Sign in in another tab, and then try again here.");
    isChecked = false;
  });
}

if (base) rememberBase();
keepUpToDate();
showTimes();
document.querySelectorAll("form#sign-in").forEach(resumeSession);
document.querySelectorAll("form[method=post]:not(#sign-in)").forEach(sendToLatestSession);
document.querySelectorAll("form[data-check]").forEach(checkWhileTyping);
document.querySelectorAll("form[data-guarded]").forEach(holdBackLargeForm);
document.querySelectorAll("form[data-guarded]").forEach(warnBeforeLeaving);
document.addEventListener("click", goToLine);
// Any earlier, and a fragment in the form's address would take the focus away again.
addEventListener("pageshow", () => document.querySelector("[aria-invalid], [data-error]")?.focus());
