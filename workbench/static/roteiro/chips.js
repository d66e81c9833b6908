// Shows a list of words as chips. The textarea stays in the form, hidden, and the server tidies the list again.
"use strict";

(() => {
  const SEPARATORS = /[;\n\r\t|•、，；\u2028]|,(?!\d)|(?<!\d),|(?<=["”»]) +(?=["“«])/;
  const WRAPPING = /^(?:[-*–—]\s|\d{1,3}[.)]\s|[\s"'`“”„‘’«»[\]])+|[\s"'`“”„‘’«»[\]]+$/g;
  const split = (text) => text.split(SEPARATORS).map((word) => word.replace(/\s+/g, " ").replace(WRAPPING, "")).filter(Boolean);
  const fold = (word) => word.toLowerCase().normalize("NFD").replace(/([a-z])[\u0300-\u036f]+/g, "$1");
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function showAsChips(holder) {
    const area = holder.querySelector("textarea");
    const list = make("ul");
    const entry = make("input", { id: area.id, placeholder: holder.dataset.placeholder, autocapitalize: "none", autocomplete: "off", enterKeyHint: "enter" });
    const words = new Map();

    // What is still being typed is saved too, so that nobody need press Enter before Save.
    const store = () => (area.value = [...words.values(), entry.value].join("\n").trim());
    const announce = () => area.dispatchEvent(new Event("input", { bubbles: true }));

    function addChip(word) {
      const chip = make("li", { dir: "auto", textContent: word });
      const remove = make("button", { type: "button", textContent: "×" });
      remove.setAttribute("aria-label", `${holder.dataset.remove} ${word}`);
      remove.addEventListener("click", (event) => {
        words.delete(fold(word));
        // From the keyboard only: on a phone, focusing the box would open the keyboard over the list.
        if (event.detail === 0) (chip.nextElementSibling?.lastChild ?? entry).focus();
        chip.remove();
        store();
        announce();
      });
      words.set(fold(word), word);
      chip.append(remove);
      list.append(chip);
    }

    function showStored() {
      words.clear();
      list.replaceChildren();
      entry.value = "";
      for (const word of area.value.split("\n")) if (word.trim() && !words.has(fold(word))) addChip(word);
    }

    function take(text) {
      for (const word of split(text)) if (!words.has(fold(word))) addChip(word);
      entry.value = "";
      store();
      list.scrollTop = list.scrollHeight;
    }

    function takePasted(event, text) {
      event.preventDefault(); // A one-line box would drop the line breaks.
      const { value, selectionStart, selectionEnd } = entry;
      take(value.slice(0, selectionStart) + text + value.slice(selectionEnd));
      announce();
    }

    entry.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      take(entry.value);
    });
    // After a digit, a comma may be the middle of "1,5".
    entry.addEventListener("input", (event) => (!event.isComposing && /(;|\D,|, )$/.test(entry.value) ? take(entry.value) : store()));
    entry.addEventListener("paste", (event) => takePasted(event, event.clipboardData.getData("text")));
    // A phone keyboard's own clipboard types its text in one go, with no paste event.
    entry.addEventListener("beforeinput", (event) => event.cancelable && split(event.data ?? "").length > 1 && takePasted(event, event.data));

    for (const name of ["aria-describedby", "aria-invalid"]) if (area.hasAttribute(name)) entry.setAttribute(name, area.getAttribute(name));
    area.removeAttribute("id");
    area.hidden = true;
    holder.classList.add("r-chips");
    holder.append(list, entry);
    showStored();
    area.addEventListener("change", showStored); // Another script has written to it.
  }

  document.addEventListener("DOMContentLoaded", () => document.querySelectorAll("[data-chips]").forEach(showAsChips));
})();
