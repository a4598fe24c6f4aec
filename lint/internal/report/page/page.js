"use strict";

// Text from the input is only ever set as textContent, so it cannot become markup.

// The lists stay hidden until they have been cut to length, so that the browser never lays out thousands of rows.
document.documentElement.classList.add("has-script", "is-loading");

const FIRST_BLOCKS = 20;
const FIRST_ITEMS = 4;
const MORE_ITEMS = 100;
const MAX_ROWS = 100;
const MIN_ROWS = 10;
const MAX_CELLS = 3000;

const byId = (id) => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// readFilter returns a test for an item. An item with no cluster or namespace may concern any, so it passes.
function readFilter() {
  const words = byId("text").value.toLowerCase().split(/\s+/).filter(Boolean);
  const allows = (chosen, own) => !chosen || !own || chosen === own;
  const cluster = byId("cluster").value;
  const namespace = byId("namespace").value;
  return (item) =>
    allows(cluster, item.cluster) &&
    allows(namespace, item.namespace) &&
    words.every((word) => item.text.includes(word));
}

function showCount(section, matching, total) {
  const text = matching === total ? `${total}` : `${matching} of ${total} match`;
  section.querySelector(".count").textContent = total > 0 ? text : "";
}

// A Pager shows the start of a list, with a button that shows more. It calls show with the items that are added.
class Pager {
  constructor(show) {
    this.show = show;
    this.button = element("button", "more");
    this.button.addEventListener("click", () => {
      const first = this.add(MORE_ITEMS);
      // The button may vanish, so the focus moves on to what it has brought.
      if (!first.hasAttribute("tabindex")) first.tabIndex = -1;
      first.focus();
    });
  }

  reset(items, count) {
    this.items = items;
    this.shown = 0;
    this.add(items.length === count + 1 ? count + 1 : count);
  }

  add(count) {
    const added = this.items.slice(this.shown, this.shown + count);
    this.shown += added.length;
    const left = this.items.length - this.shown;
    this.button.hidden = left === 0;
    this.button.textContent = left > MORE_ITEMS ? `Show ${MORE_ITEMS} more of ${left}` : `Show ${left} more`;
    return added.map(this.show)[0];
  }
}

function reveal(item) {
  item.node.hidden = false;
  return item.node;
}

function readBlock(article) {
  const shared = article.querySelector(".shared").textContent;
  const items = Array.from(article.querySelectorAll(".item"), (node) => ({
    node,
    cluster: node.dataset.cluster,
    namespace: node.dataset.namespace,
    text: [shared, node.textContent, node.dataset.target].join("\n").toLowerCase(),
  }));
  const pager = new Pager(reveal);
  article.append(pager.button);
  return { node: article, items, pager };
}

// listSection takes over the findings or the unchecked entries, and returns a function that filters them.
function listSection(section) {
  const blocks = Array.from(section.querySelectorAll("article"), readBlock);
  const total = blocks.reduce((sum, block) => sum + block.items.length, 0);
  const pager = new Pager(reveal);
  section.append(pager.button);
  return (passes) => {
    let count = 0;
    for (const block of blocks) {
      block.node.hidden = true;
      for (const item of block.items) item.node.hidden = true;
      block.pager.reset(block.items.filter(passes), FIRST_ITEMS);
      count += block.pager.items.length;
    }
    pager.reset(blocks.filter((block) => block.pager.items.length > 0), FIRST_BLOCKS);
    showCount(section, count, total);
  };
}

function factList(title, facts = []) {
  const terms = facts.flatMap((fact) => [element("dt", "", fact.label), element("dd", "", fact.text)]);
  return element("div", "", element("h3", "", title), element("dl", "", ...terms));
}

const ANSWERS = { yes: "Can run on", some: "Can run on part of", maybe: "May not run on", no: "Cannot run on" };

function showWhy(row, group, cell) {
  const close = element("button", "", "Close");
  close.addEventListener("click", hideWhy);
  byId("why").replaceChildren(
    factList(`${ANSWERS[cell.mark]} ${group.name}`, cell.reasons),
    factList(`${row.name} ${row.summary}`, row.facts),
    factList(`${group.name}: ${group.size}`, group.facts),
    close,
  );
  byId("why").hidden = false;
}

function hideWhy() {
  if (byId("why").contains(document.activeElement)) document.querySelector('td[aria-selected="true"]')?.focus();
  byId("why").hidden = true;
}

// neighbour returns the cell to which a key moves the focus, if there is one.
function neighbour(cell, key) {
  const row = cell.parentElement;
  const rows = row.parentElement.rows;
  const down = (steps) => rows[Math.max(0, Math.min(rows.length - 1, row.sectionRowIndex + steps))];
  const moves = {
    ArrowLeft: () => row.cells[Math.max(1, cell.cellIndex - 1)],
    ArrowRight: () => cell.nextElementSibling ?? cell,
    ArrowUp: () => down(-1).cells[cell.cellIndex],
    ArrowDown: () => down(1).cells[cell.cellIndex],
    PageUp: () => down(-10).cells[cell.cellIndex],
    PageDown: () => down(10).cells[cell.cellIndex],
    Home: () => row.cells[1],
    End: () => row.lastElementChild,
  };
  return moves[key]?.();
}

// A MapTable is one cluster's workloads against its node groups. It makes only the rows that are shown.
class MapTable {
  constructor(cluster, cells) {
    this.groups = cluster.groups;
    this.cells = cells;
    this.rows = cluster.rows.map((row) => ({ ...row, cluster: cluster.name, text: searchText(row, cells) }));
    this.pager = new Pager((row) => this.addRow(row));
    this.body = element("tbody");
    this.body.addEventListener("focusin", (event) => this.choose(event.target));
    this.body.addEventListener("click", (event) => this.choose(event.target));
    this.body.addEventListener("keydown", (event) => this.move(event));
    const table = element("table", "", element("thead", "", this.headRow()), this.body);
    table.setAttribute("role", "grid");
    table.setAttribute("aria-label", `Workloads against node groups ${cluster.name}`);
    this.node = element("div", "", element("div", "scroller", table), this.pager.button);
    if (cluster.name) this.node.prepend(element("h3", "", `Cluster ${cluster.name}`));
  }

  headRow() {
    const heads = this.groups.map((group) => {
      const lines = [group.size, ...(group.taints ?? [])];
      return element("th", "", group.name, ...lines.map((line) => element("small", "", line)));
    });
    return element("tr", "", element("th", "", "Workload"), ...heads);
  }

  addRow(row) {
    const head = element("th", "", row.name);
    head.scope = "row";
    if (row.remark) head.append(" ", element("span", `badge ${row.verdict}`, row.remark));
    if (row.target !== ".") head.append(element("small", "", row.target));
    const cells = row.cells.map((index) => {
      const cell = this.cells[index];
      const made = element("td", cell.mark, cell.label);
      made.title = cell.reasons.map((reason) => `${reason.label}: ${reason.text}`).join("\n");
      made.tabIndex = -1;
      return made;
    });
    this.body.append(element("tr", "", head, ...cells));
    return cells[0];
  }

  show(rows, count) {
    this.body.replaceChildren();
    this.pager.reset(rows, count);
    this.node.hidden = rows.length === 0;
    // Tab stops at one cell of a table. The arrow keys reach the others.
    this.body.querySelector("td")?.setAttribute("tabindex", "0");
  }

  choose(cell) {
    if (cell.tagName !== "TD") return;
    document.querySelector('td[aria-selected="true"]')?.removeAttribute("aria-selected");
    this.body.querySelector('[tabindex="0"]').tabIndex = -1;
    cell.tabIndex = 0;
    cell.setAttribute("aria-selected", "true");
    const row = this.pager.items[cell.parentElement.sectionRowIndex];
    const column = cell.cellIndex - 1;
    showWhy(row, this.groups[column], this.cells[row.cells[column]]);
  }

  move(event) {
    const next = event.key === "Enter" ? event.target : neighbour(event.target, event.key);
    if (!next || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    next.focus();
    this.choose(next);
    keepAboveWhy(next);
  }
}

// keepAboveWhy scrolls a cell out from under the reasons, which lie over the bottom of the window.
function keepAboveWhy(cell) {
  const overlap = cell.getBoundingClientRect().bottom - byId("why").getBoundingClientRect().top;
  if (overlap > 0) window.scrollBy(0, overlap + 8);
}

// searchText lets a search find a row by its names, its selectors and tolerations, or what keeps it off a node.
function searchText(row, cells) {
  const obstacles = [...new Set(row.cells)].map((index) => cells[index]).filter((cell) => cell.mark !== "yes");
  const facts = [...row.facts, ...obstacles.flatMap((cell) => cell.reasons)];
  return [row.name, row.target, row.remark, ...facts.map((fact) => fact.text)].join("\n").toLowerCase();
}

// mapSection draws the map, and returns a function that filters it.
function mapSection(section) {
  const map = JSON.parse(byId("map-data").textContent);
  const tables = (map.clusters ?? []).map((cluster) => new MapTable(cluster, map.cells));
  const total = tables.reduce((sum, table) => sum + table.rows.length, 0);
  byId("tables").append(...tables.map((table) => table.node));
  if (total === 0) section.querySelector(".scripted").textContent = "No pod template was checked.";
  return (passes) => {
    hideWhy();
    const matching = tables.map((table) => table.rows.filter(passes));
    const shownTables = matching.filter((rows) => rows.length > 0).length;
    tables.forEach((table, i) => {
      const affordable = Math.min(MAX_ROWS, MAX_CELLS / table.groups.length) / shownTables;
      table.show(matching[i], Math.max(MIN_ROWS, Math.floor(affordable)));
    });
    showCount(section, matching.flat().length, total);
  };
}

function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") hideWhy();
    if (event.key === "/" && event.target !== byId("text")) {
      event.preventDefault();
      byId("text").focus();
    }
  });
}

document.addEventListener("DOMContentLoaded", () => {
  const sections = [listSection(byId("findings")), mapSection(byId("map")), listSection(byId("unchecked"))];
  const applyFilter = () => {
    const passes = readFilter();
    for (const filter of sections) filter(passes);
  };
  const applyTheme = () => {
    document.documentElement.dataset.theme = byId("theme").value;
  };
  for (const id of ["text", "cluster", "namespace"]) byId(id).addEventListener("input", applyFilter);
  byId("theme").addEventListener("input", applyTheme);
  listenForKeys();
  applyFilter();
  applyTheme();
  document.documentElement.classList.remove("is-loading");
});
