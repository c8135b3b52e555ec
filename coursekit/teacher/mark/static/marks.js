// Draws the marks: the rubric's ticks, the points, the comments to reuse, and the class's progress.
// A score is the list of the ticked items' ids, or typed points, or null.

import { element, fromTemplate, sentence, shown } from "./page.js";

export const COMMENT_KEYS = [..."dfghjkl"];

export const ticksOf = (score) => (Array.isArray(score) ? score : []);
export const linesOf = (comment) => comment.split("\n").map((line) => line.trim()).filter(Boolean);
const sum = (items) => Number(items.reduce((total, item) => total + item.points, 0).toFixed(6));

export function pointsOf(question, score) {
  if (!Array.isArray(score)) return score;
  const earned = sum(question.items.filter((item) => score.includes(item.id)));
  return Math.min(Math.max(earned, 0), question.outOf);
}

// Every line of the question's comments. A line keeps its place, and so its key, unless it was
// used only once and a line that was used again has no key.
export function reusableComments(question) {
  const uses = new Map();
  for (const { comment } of Object.values(question.marks)) {
    for (const line of linesOf(comment)) uses.set(line, (uses.get(line) ?? 0) + 1);
  }
  const kept = (question.reusable ?? []).slice(0, COMMENT_KEYS.length).filter((line) => uses.has(line));
  const commonest = [...uses.keys()].sort((one, other) => uses.get(other) - uses.get(one));
  const lines = [...new Set([...kept, ...commonest])];
  for (let at = 0, waiting = COMMENT_KEYS.length; at < COMMENT_KEYS.length; at++) {
    if (uses.get(lines[at]) === 1 && uses.get(lines[waiting]) > 1) {
      [lines[at], lines[waiting]] = [lines[waiting], lines[at]];
      waiting += 1;
    }
  }
  return lines;
}

export function drawMarks(question, place, actions) {
  const { score, comment } = question.marks[question.answers[place].id];
  drawRubric(question, ticksOf(score), actions.tick);
  drawChoices("reusable", "reusable-template", question.reusable, (row, line, number) => {
    row.querySelector("kbd").textContent = COMMENT_KEYS[number] ?? "";
    row.querySelector(".text").textContent = line;
    return [linesOf(comment).includes(line), () => actions.reuse(number)];
  });
  element("out-of").textContent = sentence("outOf", { most: question.outOf });
  drawProgress(question, place);
}

function drawRubric(question, ticked, tick) {
  drawChoices("items", "item-template", question.items, (row, item, number) => {
    row.querySelector("kbd").textContent = number < 9 ? number + 1 : "";
    row.querySelector(".text").innerHTML = item.html;
    row.querySelector("b").textContent = shown(item.points);
    return [ticked.includes(item.id), () => tick(number)];
  });
  const total = sum(question.items.filter((item) => item.points > 0));
  const unbalanced = Math.abs(total - question.outOf) > 1e-6;
  const note = question.items.length ? unbalanced && "unbalanced" : "noRubric";
  element("rubric-note").textContent = note ? sentence(note, { total, most: question.outOf }) : "";
}

// The rows stay in the page, so that a redraw takes neither the focus nor a click from one.
function drawChoices(id, template, choices, fill) {
  const box = element(id);
  while (box.children.length > choices.length) box.lastChild.remove();
  choices.forEach((choice, number) => {
    const row = box.children[number] ?? box.appendChild(fromTemplate(template));
    const input = row.querySelector("input");
    [input.checked, input.onchange] = fill(row, choice, number);
  });
}

function drawProgress(question, place) {
  const strip = element("strip");
  const total = question.answers.length;
  if (strip.children.length !== total) {
    strip.replaceChildren(...question.answers.map(() => document.createElement("span")));
  }
  let done = 0;
  question.answers.forEach(({ id }, at) => {
    const isMarked = question.marks[id].score !== null;
    done += isMarked;
    strip.children[at].classList.toggle("marked", isMarked);
    strip.children[at].classList.toggle("here", at === place);
  });
  element("place").textContent = sentence("place", { number: place + 1, total });
  element("progress").textContent = sentence("progress", { done, total });
}
