// The list of conversations: ticking, the sheets, and a refresh that disturbs nothing.
"use strict";

(() => {
  const STILL_MILLISECONDS = 1500;
  const byId = (id) => document.getElementById(id);
  const bulk = byId("queue-bulk");
  const boxes = () => [...document.querySelectorAll("input[name=ticked]")];
  const ticked = () => boxes().filter((box) => box.checked);
  let lastHtml, touchedAt = 0;

  function showTicks() {
    if (!bulk) return;
    for (const box of boxes().filter((box) => !box.checked)) {
      box.value = box.dataset.latest ?? box.value;
      box.closest("[data-left-as]")?.remove();
    }
    const count = ticked().length;
    bulk.hidden = !count;
    byId("ticked-count").textContent = count;
    const all = byId("tick-all");
    if (all) Object.assign(all, { checked: count === boxes().length, indeterminate: count > 0 && count < boxes().length });
  }

  function tickAll(isTicked) {
    for (const box of boxes()) box.checked = isTicked;
    showTicks();
  }

  function openSheet(sheet) {
    const inboxes = ticked().map((box) => box.dataset.inbox);
    for (const person of sheet.querySelectorAll("[data-inboxes]")) {
      person.hidden = !inboxes.every((inbox) => person.dataset.inboxes.split(" ").includes(inbox));
    }
    for (const field of sheet.querySelectorAll("[required]")) field.disabled = Boolean(field.closest("label")?.hidden);
    sheet.showModal();
  }

  // A ticked conversation that has left the list stays, marked, until it is unticked.
  function carryTicks(fresh) {
    const cards = fresh.querySelector(".r-queue-cards");
    for (const box of ticked()) {
      const twin = fresh.querySelector(`#${box.id}`);
      const card = box.closest("li");
      if (twin) {
        // The value says who had it when it was ticked, and catches up only once it is unticked.
        twin.dataset.latest = twin.value;
        Object.assign(twin, { checked: true, value: box.value });
      } else {
        const kept = card.cloneNode(true);
        kept.dataset.leftAs = fresh.dataset.left;
        let above = card.previousElementSibling;
        while (above && !fresh.querySelector(`#${above.id}`)) above = above.previousElementSibling;
        if (above) fresh.querySelector(`#${above.id}`).after(kept);
        else cards.prepend(kept);
      }
    }
  }

  function replaceList(page) {
    const fresh = page.getElementById("queue-list");
    const focusedId = document.activeElement.id;
    const inSight = [...document.querySelectorAll(".r-queue-card")]
      .map((card) => ({ id: card.id, top: card.getBoundingClientRect().top }))
      .filter(({ top }) => scrollY > 0 && top >= 0 && top < innerHeight);
    carryTicks(fresh);
    byId("queue-tabs").replaceWith(page.getElementById("queue-tabs"));
    byId("queue-list").replaceWith(fresh);
    showTicks();
    if (focusedId && document.activeElement === document.body) byId(focusedId)?.focus({ preventScroll: true });

    // Hold still the card that moved least: one with a new message may have jumped to the top.
    const moves = inSight.filter(({ id }) => byId(id)).map(({ id, top }) => byId(id).getBoundingClientRect().top - top);
    if (moves.length) scrollBy(0, moves.reduce((least, move) => (Math.abs(move) < Math.abs(least) ? move : least)));
  }

  waitingCount.whileSeen = async () => {
    const html = await (await waitingCount.get(location.href, { "Roteiro-Refresh": "list" })).text();
    const page = new DOMParser().parseFromString(html, "text/html");
    const { waiting, latest } = page.getElementById("queue-tabs").dataset;
    waitingCount.show(Number(waiting), Number(latest));
    const isInUse = document.querySelector(".r-queue-sheet[open]") || Date.now() - touchedAt < STILL_MILLISECONDS;
    if (html === lastHtml || isInUse) return;
    lastHtml = html;
    replaceList(page);
  };
  waitingCount.onOutcome = (failures) => (byId("queue-offline").hidden = failures < 2);

  document.addEventListener("pointerdown", () => (touchedAt = Date.now()));

  document.addEventListener("change", ({ target }) => {
    if (target.id === "tick-all") tickAll(target.checked);
    else if (target.name === "ticked") showTicks();
  });

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("button");
    if (button?.dataset.opens) openSheet(byId(button.dataset.opens));
    if (button?.hasAttribute("data-closes")) button.closest("dialog").close();
    if (button?.id === "untick") tickAll(false);
  });

  // A closed sheet's fields must neither be sent nor stop another button.
  for (const sheet of document.querySelectorAll(".r-queue-sheet")) {
    sheet.addEventListener("close", () => {
      for (const field of sheet.querySelectorAll("[required]")) field.disabled = true;
      for (const option of sheet.querySelectorAll("option")) option.selected = option.defaultSelected;
    });
  }

  // Enter would press the form's first button, which gives conversations back.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !event.target.matches("input") || event.target.form?.id !== "queue-bulk") return;
    event.preventDefault();
    event.target.closest("dialog")?.querySelector(".r-primary").click();
  });

  // Keeps the address short enough to read and to share.
  byId("queue-search").addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
})();
