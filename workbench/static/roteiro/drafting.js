// Adds a written draft or a starter to the open scenario form. What staff typed stays, and Undo takes back only what was added.
"use strict";

(() => {
  const panel = document.getElementById("drafting");
  const form = panel.closest("form");
  const field = (name) => form.querySelector(`[name="${name}"]`);
  const lines = (name) => (field(name).value.trim() ? field(name).value.trimEnd().split("\n") : []);
  let undoSteps = [];

  function announce(input) {
    for (const type of ["input", "change"]) input.dispatchEvent(new Event(type, { bubbles: true }));
  }

  function write(name, value) {
    field(name).value = value;
    announce(field(name));
  }

  function fillIfBlank(name, value, blank = "") {
    if (!value || field(name)?.value.trim() !== blank) return;
    write(name, String(value));
    undoSteps.push(() => field(name).value === String(value) && write(name, blank));
  }

  function append(name, added, gap = []) {
    const before = lines(name);
    write(name, [...before, ...(before.length ? gap : []), ...added].join("\n"));
    undoSteps.push(() => {
      const left = lines(name);
      for (const line of added.filter(Boolean)) if (left.includes(line)) left.splice(left.lastIndexOf(line), 1);
      write(name, left.join("\n").trimEnd());
      if (name === "instructions") panel.querySelector("[data-left]").hidden = lines(name).join() === before.join();
    });
  }

  function tick(box, isWanted) {
    const isOnlySuggested = box.defaultChecked && "isBlank" in panel.dataset;
    if (box.checked === isWanted || (!isWanted && !isOnlySuggested)) return;
    const set = (isOn) => announce(Object.assign(box, { checked: isOn }));
    set(isWanted);
    undoSteps.push(() => set(!isWanted));
  }

  function undo() {
    for (const step of undoSteps.splice(0)) step();
    panel.querySelector("[data-applied]").hidden = true;
  }

  // A second draft takes the place of the first, apart from the lines that were edited meanwhile.
  function apply(draft) {
    panel.querySelector("[data-left]").hidden = true;
    undo();
    for (const name of ["name", "description"]) fillIfBlank(name, draft[name]);
    fillIfBlank("priority", draft.priority, "0");
    append("instructions", draft.instructions.split("\n"), [""]);
    for (const name of ["keywords", "exclusions", "examples"]) append(name, draft[name].filter((line) => !lines(name).includes(line)));
    for (const box of form.querySelectorAll('[name="tools"]')) tick(box, draft.tools.includes(box.value));
    panel.querySelector("[data-applied]").hidden = false;
  }

  panel.addEventListener("htmx:afterSwap", () => {
    const drafted = document.getElementById("drafted-fields");
    if (!drafted) return;
    drafted.remove();
    apply(JSON.parse(drafted.textContent));
  });
  panel.querySelector("[data-undo]").addEventListener("click", () => {
    undo();
    document.getElementById("drafted").replaceChildren();
    if (field("starter")) field("starter").value = "";
  });
})();
