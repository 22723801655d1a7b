"use strict";
const PAGE = 200;
const { rules, models } = JSON.parse(document.getElementById("data").textContent);
const form = document.getElementById("filters");
const list = document.getElementById("rules");
const more = document.getElementById("more");
const cards = [...document.querySelectorAll("#summary button")];
const menus = [...form.querySelectorAll("select")];
const fields = [form.elements.search, ...menus];
const number = (count) => count.toLocaleString("en");
const place = (rule) => `${rule.file}:${rule.line}`;
let matching = [];

// Strings become text nodes, so nothing from a rule is ever read as markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function body(rule) {
  const code = (text) => text && element("code", "", text);
  const facts = [
    ["Source", code(rule.source)],
    ["Result", code(rule.result)],
    ["Reason", rule.reason],
    ["Hint", rule.hint],
    ["Written at", place(rule)],
    ...(rule.from ?? []).map((where) => ["Instantiated at", where]),
    ...(rule.branches ?? []).map((text) => ["Branch taken", text]),
    ...(rule.assumptions ?? []).map((text) => ["Assuming", text]),
    ["Kind", rule.kind],
    ["Id", code(rule.id)],
  ].filter(([, value]) => value);
  const terms = facts.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]);
  const made = element("div", "body", element("dl", "", ...terms));
  made.insertAdjacentHTML("beforeend", rule.markup ?? ""); // patsel escaped this when it drew it.
  return made;
}

function row(rule) {
  // An anonymous rule is named for its line, which it shares with all that one multiclass makes.
  const where = rule.from && place(rule).endsWith(rule.name) ? `from ${rule.from.at(-1)}` : place(rule);
  const drawn = rule.markup || !rule.reason;
  const summary = element("summary", "",
    element("span", "badge", rule.verdict),
    rule.change && element("span", "change", rule.change),
    element("span", "name", rule.name),
    drawn ? element("code", "gist", rule.source) : element("span", "gist", rule.reason),
    where !== rule.name && element("span", "place", where));
  const made = element("details", "", summary);
  made.dataset.verdict = rule.verdict;
  made.addEventListener("toggle", () => made.append(body(rule)), { once: true });
  return made;
}

function searched(rule) {
  rule.text ??= [rule.name, rule.id, rule.source, rule.result, rule.reason, rule.hint, place(rule),
                 rule.from, rule.assumptions].flat().join("\n").toLowerCase();
  return rule.text;
}

function showMore() {
  const shown = list.childElementCount;
  list.append(...matching.slice(shown, shown + PAGE).map(row));
  more.hidden = list.childElementCount === matching.length;
  const found = matching.length === rules.length ? "" : `${number(matching.length)} of `;
  document.getElementById("count").textContent = !matching.length ? "No rule matches."
    : `${found}${number(rules.length)} rule${rules.length === 1 ? "" : "s"}, the worst first`
      + (more.hidden ? "." : `; ${number(list.childElementCount)} are shown.`);
}

function filter() {
  const words = form.elements.search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const chosen = menus.filter((menu) => menu.value).map((menu) => [menu.name, menu.value]);
  const passes = (rule) => chosen.every(([key, value]) => rule[key] === value)
    && words.every((word) => searched(rule).includes(word));
  matching = rules.filter(passes);
  list.replaceChildren();
  showMore();
  if (matching[0]?.markup) list.firstChild.open = true;
  if (models.length) {
    const found = models.filter(passes);
    document.querySelector("#models .list").replaceChildren(...found.map(row));
    document.querySelector("#models .count").textContent =
      found.length === models.length ? found.length : `${found.length} of ${models.length}`;
  }
  for (const card of cards) card.ariaPressed = card.dataset.verdict === form.elements.verdict.value;
}

// The filters are kept in the address, so that a view can be reloaded or sent to someone.
function changed() {
  filter();
  const state = new URLSearchParams(fields.filter((each) => each.value).map((each) => [each.name, each.value]));
  try {
    history.replaceState(null, "", `#${state}`);
  } catch {
    // A CI service may show the page in a sandbox that has no history.
  }
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  for (const field of fields) {
    field.value = state.get(field.name) ?? "";
    if (field.selectedIndex < 0) field.value = "";
  }
  filter();
}

for (const menu of menus) {
  const counts = new Map(models.map((model) => [model[menu.name], 0]));
  for (const rule of rules) counts.set(rule[menu.name], (counts.get(rule[menu.name]) ?? 0) + 1);
  counts.delete(undefined);
  for (const value of [...counts.keys()].sort()) {
    menu.add(new Option(counts.get(value) ? `${value} (${number(counts.get(value))})` : value, value));
  }
  menu.hidden = !counts.size;
  menu.addEventListener("change", changed);
}
for (const card of cards) {
  card.addEventListener("click", () => {
    form.elements.verdict.value = card.ariaPressed === "true" ? "" : card.dataset.verdict;
    changed();
  });
}
form.elements.search.addEventListener("input", changed);
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("reset", () => {
  for (const field of fields) field.value = "";
  changed();
});
more.addEventListener("click", showMore);
addEventListener("hashchange", restore);
restore();
