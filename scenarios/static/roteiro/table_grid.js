// Edits a table. The whole of it lives in one hidden field, and only the rows in view have inputs.
"use strict";

const GRID_PAGE = 50;

class TableGrid {
  constructor(root) {
    this.root = root;
    this.field = root.querySelector("input[type=hidden]");
    this.parts = Object.fromEntries([...root.querySelectorAll("[data-part]")].map((part) => [part.dataset.part, part]));
    Object.assign(this, JSON.parse(this.field.value));
    this.shown = GRID_PAGE;
    this.added = new Set(); // New rows stay in view, whatever the page or the search.
    this.removed = [];

    root.addEventListener("click", (event) => this.onClick(event));
    root.addEventListener("input", (event) => this.onInput(event.target));
    root.addEventListener("paste", (event) => this.onPaste(event));
    root.addEventListener("keydown", (event) => this.onKey(event));
    this.field.form.addEventListener("submit", (event) => this.refuseHalfDates(event), { capture: true });
    this.draw();
  }

  draw() {
    this.parts.columns.replaceChildren(...this.columns.map((name, index) => this.drawColumn(name, index)));
    this.root.querySelector("[data-do=addColumn]").hidden = this.columns.length >= this.root.dataset.mostColumns;
    this.drawRows();
  }

  drawColumn(name, index) {
    const element = this.fromTemplate("column");
    element.dataset.column = index;
    Object.assign(element.querySelector("input"), { value: name, ariaLabel: `${this.root.dataset.columnName} ${index + 1}` });
    element.querySelector("button").hidden = this.columns.length === 1;
    return element;
  }

  drawRows() {
    const wanted = plain(this.parts.search.value.trim());
    const fitting = [...this.rows.entries()].filter(([, row]) => this.added.has(row) || plain(row.cells.join(" ")).includes(wanted));
    const visible = fitting.filter(([, row], position) => position < this.shown || this.added.has(row));
    this.parts.rows.replaceChildren(...visible.map(([index, row]) => this.drawRow(row, index)));
    this.parts.more.hidden = visible.length === fitting.length;
    this.parts.nothing.hidden = !wanted || visible.length > 0;
    this.parts.search.hidden = this.rows.length < 10 && !wanted;
    this.parts.restore.hidden = this.removed.length === 0;
    this.parts.dated.disabled = this.rows.some((row) => row.valid_from || row.valid_until);
    this.parts.dated.checked ||= this.parts.dated.disabled; // Dates that count are never hidden.
    this.root.classList.toggle("r-dated", this.parts.dated.checked);
  }

  drawRow(row, index) {
    const element = this.fromTemplate("row");
    element.dataset.index = index;
    element.ariaLabel = element.firstElementChild.textContent = `${this.root.dataset.row} ${index + 1}`;
    const cells = row.cells.map((text, column) => {
      const cell = this.fromTemplate("cell");
      cell.dataset.column = column;
      cell.firstElementChild.textContent = this.columns[column];
      cell.lastElementChild.value = text;
      return cell;
    });
    element.firstElementChild.after(...cells);
    for (const input of element.querySelectorAll("[data-date]")) input.value = row[input.dataset.date] ?? "";
    return element;
  }

  fromTemplate(name) {
    return this.parts[name].content.firstElementChild.cloneNode(true);
  }

  placeOf(element) {
    const number = (name) => Number(element.closest(`[data-${name}]`)?.dataset[name]);
    return { index: number("index"), column: number("column") };
  }

  store() {
    this.field.value = JSON.stringify({ columns: this.columns, rows: this.rows });
  }

  // The theme warns of unsaved work only after an event from the form.
  storeAndDraw() {
    this.store();
    this.draw();
    this.field.dispatchEvent(new Event("change", { bubbles: true }));
  }

  focusCell(index, column = 0) {
    this.parts.rows.querySelector(`[data-index="${index}"] [data-column="${column}"] textarea`)?.focus();
  }

  onInput(input) {
    const { index, column } = this.placeOf(input);
    if (input.dataset.date) this.rows[index][input.dataset.date] = input.value;
    else if (input.matches("textarea")) this.rows[index].cells[column] = input.value;
    else {
      if (input.matches("[type=text]")) this.columns[column] = input.value;
      this.drawRows();
    }
    this.store();
  }

  onClick(event) {
    const button = event.target.closest("[data-do]");
    if (button) this[button.dataset.do](this.placeOf(button));
  }

  // Enter goes down, as in a spreadsheet, instead of sending the form. Shift+Enter breaks the line.
  onKey(event) {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing || event.target.matches("button")) return;
    event.preventDefault();
    if (!event.target.matches("textarea")) return;
    const { index, column } = this.placeOf(event.target);
    if (index + 1 === this.rows.length) this.addRow();
    else this.focusCell(index + 1, column);
  }

  onPaste(event) {
    const text = event.clipboardData.getData("text/plain").replace(/[\r\n]+$/, "");
    if (!event.target.matches("textarea") || !/[\t\n]/.test(text)) return;
    // Several lines are cells only if they come from a spreadsheet, which also copies them as a table.
    if (!text.includes("\t") && !event.clipboardData.getData("text/html").includes("<table")) return;
    event.preventDefault();
    const { index, column } = this.placeOf(event.target);
    this.parts.search.value = "";
    for (const [down, cells] of pastedRows(text).entries()) {
      if (index + down === this.rows.length) this.rows.push(this.emptyRow());
      while (this.columns.length < column + cells.length) this.appendColumn();
      this.rows[index + down].cells.splice(column, cells.length, ...cells);
    }
    this.shown = Math.max(this.shown, index + GRID_PAGE);
    this.storeAndDraw();
    this.focusCell(index, column);
  }

  // A date with a part missing has no value, and the row would silently hold for ever.
  refuseHalfDates(event) {
    const half = [...this.root.querySelectorAll("[data-date]")].find((input) => input.validity.badInput);
    if (!half) return;
    event.preventDefault();
    event.stopPropagation();
    half.reportValidity();
  }

  emptyRow() {
    return { cells: this.columns.map(() => "") };
  }

  insertRow(index, row) {
    this.rows.splice(index, 0, row);
    this.added.add(row);
    this.storeAndDraw();
    this.focusCell(index);
  }

  addRow() {
    this.insertRow(this.rows.length, this.emptyRow());
  }

  copyRow({ index }) {
    this.insertRow(index + 1, structuredClone(this.rows[index]));
  }

  removeRow({ index }) {
    this.removed.push([index, ...this.rows.splice(index, 1)]);
    this.storeAndDraw();
    this.parts.restore.focus({ preventScroll: true });
  }

  restoreRow() {
    this.insertRow(...this.removed.pop());
  }

  showMore() {
    this.shown += GRID_PAGE;
    this.drawRows();
  }

  everyRow() {
    return [...this.rows, ...this.removed.map(([, row]) => row)];
  }

  appendColumn() {
    this.columns.push("");
    for (const row of this.everyRow()) row.cells.push("");
  }

  addColumn() {
    this.appendColumn();
    this.storeAndDraw();
    this.parts.columns.lastElementChild.querySelector("input").focus();
  }

  removeColumn({ column }) {
    if (this.rows.some((row) => row.cells[column]) && !confirm(this.root.dataset.confirmRemoval)) return;
    for (const cells of [this.columns, ...this.everyRow().map((row) => row.cells)]) cells.splice(column, 1);
    this.storeAndDraw();
    this.parts.columns.querySelector("input").focus();
  }
}

function plain(text) {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

// Tabs part the cells and line breaks the rows, except inside quotes.
function pastedRows(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^\t\r\n]*))(\t|\r\n?|\n|$)/g)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (!end) break;
    if (end !== "\t") rows.push([]);
  }
  return rows;
}

document.addEventListener("DOMContentLoaded", () => {
  for (const root of document.querySelectorAll("[data-grid]")) new TableGrid(root);
});
