// Holds the question, keeps the link and the controls in step with it, and shows each answer.

import { draw } from "./blocks.js";
import { VmControls } from "./controls.js";
import { button, byId, redraw } from "./dom.js";
import { Engine } from "./engine.js";
import { EXAMPLES } from "./examples.js";
import type { Answer, Choice, Job, Question } from "./view.js";

const JOBS: Job[] = ["decode", "layout"];
const LABELS: Record<Job, string> = {
  decode: "JOL's output, a whole post, a mark word or its bytes",
  layout: "A class, a JOL table, a class's name or a footprint expression",
};
/** Browsers limit how often an address may change. */
const LINK_DELAY_MS = 300;

const input = byId<HTMLTextAreaElement>("input");
const result = byId("result");
const compare = byId<HTMLInputElement>("compare");
const picker = byId<HTMLInputElement>("picker");
const engine = new Engine(show);
const controls = ["VM", "Second VM"].map((title, place) => new VmControls(title, (part) => changeVm(place, part)));

/** What each job was last asked, so that a look at the other loses nothing. */
const lastAsked = new Map<Job, Question>();
let question = fromLink() ?? opening("decode");
let file: File | undefined;
let linkTimer: number | undefined;

function opening(job: Job): Question {
  return lastAsked.get(job) ?? EXAMPLES[job][0]?.[1] ?? { job, text: "", vms: [] };
}

function fromLink(): Question | undefined {
  try {
    const linked: Question = JSON.parse(decodeURIComponent(location.hash.slice(1)));
    const isWhole = JOBS.includes(linked.job) && typeof linked.text === "string" && Array.isArray(linked.vms);
    return isWhole ? { ...linked, file: undefined } : undefined;
  } catch {
    return undefined;
  }
}

function writeLink(): void {
  history.replaceState(null, "", `#${encodeURIComponent(JSON.stringify(question))}`);
}

function ask(asked: Question): void {
  question = asked;
  lastAsked.set(asked.job, asked);
  if (input.value !== asked.text) {
    input.value = asked.text;
  }
  document.body.dataset.job = asked.job;
  for (const job of JOBS) {
    byId(job).setAttribute("aria-pressed", String(job === asked.job));
  }
  byId("label").textContent = asked.file ? `Classes of ${asked.file} to show, such as com.acme.*` : LABELS[asked.job];
  byId("close").hidden = !asked.file;
  compare.checked = asked.vms.length > 1;
  const example = ([title, it]: [string, Question]): Node => button({ "data-key": title }, () => replace(it), title);
  redraw(byId("examples"), EXAMPLES[asked.job].map(example));
  result.setAttribute("aria-busy", "true");
  engine.ask({ question: asked, file: asked.file ? file : undefined });
}

function replace(asked: Question): void {
  ask(asked);
  clearTimeout(linkTimer);
  linkTimer = window.setTimeout(writeLink, LINK_DELAY_MS);
}

function change(part: Partial<Question>): void {
  replace({ ...question, ...part });
}

function changeVm(place: number, part: Partial<Choice>): void {
  change({ vms: question.vms.with(place, { jdk: "", flags: "", ...question.vms[place], ...part }), edited: undefined });
}

function show(answer: Answer): void {
  redraw(
    result,
    answer.blocks.map((block) => draw(block, change)),
  );
  result.setAttribute("aria-busy", "false");
  byId("status").textContent = result.querySelector(".error, .title")?.textContent ?? "";
  byId("command").textContent = answer.command;
  byId("repeat").hidden = answer.command === null;
  byId("link").hidden = question.file !== undefined;
  controls.forEach((vm, place) => {
    const [choice, shown] = [question.vms[place], answer.vms[place]];
    vm.root.hidden = !choice;
    if (choice && shown) {
      vm.show(choice, shown);
    }
  });
  markLines(...(answer.marked ?? [1, 0]));
}

function markLines(first: number, count: number): void {
  input.style.setProperty("--first", String(first - 1));
  input.style.setProperty("--count", String(count));
  if (count > 0 && document.activeElement !== input) {
    input.scrollTop = Math.max(0, first - 4) * Number.parseFloat(getComputedStyle(input).lineHeight);
  }
}

function open(chosen: File | undefined): void {
  if (chosen) {
    file = chosen;
    replace({ ...opening("layout"), text: "", file: chosen.name });
  }
}

byId("vms").append(...controls.map((vm) => vm.root));
for (const job of JOBS) {
  byId(job).addEventListener("click", () => replace(opening(job)));
}
input.addEventListener("input", () => change({ text: input.value, edited: undefined }));
compare.addEventListener("change", () => {
  change({ vms: [...question.vms.slice(0, 1), ...(compare.checked ? [{ jdk: "27", flags: "" }] : [])] });
});
byId("open").addEventListener("click", () => picker.click());
picker.addEventListener("change", () => {
  open(picker.files?.[0]);
  picker.value = "";
});
byId("close").addEventListener("click", () => change({ file: undefined, text: "" }));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (event.dataTransfer?.files.length) {
    event.preventDefault();
    open(event.dataTransfer.files[0]);
  }
});
byId("link").addEventListener("click", async () => {
  writeLink();
  await navigator.clipboard.writeText(location.href);
  byId("status").textContent = "The link is copied.";
});
addEventListener("hashchange", () => ask(fromLink() ?? question));
ask(question);
