// The boxes for a reply, a note and an edit. What is typed or attached is kept, through reloads too, until it is sent.

import { Attachments } from "./attachments.js";

export class Composer {
  constructor(element, name) {
    this.element = element;
    this.key = `roteiro-drafts-${name}`;
    this.forms = Object.fromEntries([...element.querySelectorAll("form")].map((form) => [form.id, form]));
    this.attachments = new Attachments(this.forms.reply, { changed: () => this.changed() });
    this.restore();
    element.addEventListener("input", () => this.changed());
    element.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form?.requestSubmit();
    });
    element.querySelector("[data-cancel]").addEventListener("click", (event) => {
      event.preventDefault();
      this.closeEdit();
    });
  }

  box(name) {
    return this.forms[name].elements.text;
  }

  get editing() {
    return this.forms.edit.hidden ? "" : this.forms.edit.elements.attempt.value;
  }

  restore() {
    let kept = {};
    try {
      kept = JSON.parse(sessionStorage.getItem(this.key)) ?? {};
    } catch {
      // Storage is switched off, so a draft lasts only as long as the page.
    }
    for (const name of ["reply", "note"]) this.box(name).value ||= kept[name] ?? "";
    this.attachments.restore(kept.files);
    this.unconfirmed = kept.unconfirmed ?? {};
    if (kept.editing && (!this.editing || this.editing === kept.editing)) this.showEdit(kept.editing, kept.edit);
    if (kept.note && !kept.reply && !kept.files) this.element.querySelector("[value=note]").checked = true;
    this.changed();
  }

  changed() {
    const drafts = { editing: this.editing };
    for (const name of Object.keys(this.forms)) {
      const box = this.box(name);
      drafts[name] = box.value;
      box.style.height = "";
      if (box.value && box.scrollHeight) box.style.height = `${box.scrollHeight + 2}px`;
    }
    if (this.attachments.draft.length) drafts.files = this.attachments.draft;
    if (Object.keys(this.unconfirmed).length) drafts.unconfirmed = this.unconfirmed;
    try {
      if (Object.values(drafts).some(Boolean)) sessionStorage.setItem(this.key, JSON.stringify(drafts));
      else sessionStorage.removeItem(this.key);
    } catch {
      // As above.
    }
  }

  showEdit(attempt, text) {
    this.forms.edit.elements.attempt.value = attempt;
    this.box("edit").value = text;
    this.forms.edit.hidden = false;
  }

  startEdit(attempt, text) {
    if (this.editing !== attempt) this.showEdit(attempt, text);
    this.changed();
    this.box("edit").focus();
  }

  closeEdit() {
    this.forms.edit.hidden = true;
    this.box("edit").value = "";
    this.changed();
  }

  // After whatever has been typed, and never in its place.
  addToReply(text) {
    this.box("reply").value = [this.box("reply").value.trimEnd(), text].filter(Boolean).join("\n\n");
    this.changed();
  }

  // The bot's reply can no longer be sent, but what was made of it can be, as a reply of one's own.
  turnEditIntoReply() {
    if (this.box("edit").value) this.addToReply(this.box("edit").value);
    this.element.querySelector("[value=reply]").checked = true;
    this.closeEdit();
  }

  // Noted before the text leaves, since the page may be reloaded before the answer comes. Gives the last message that
  // was on the page at the first try: by that, the server knows a second try from a new message with the same words.
  sending(form, lastId) {
    const lastSeen = this.unconfirmed[form.id]?.lastSeen ?? lastId;
    const files = form === this.forms.reply ? this.attachments.uids : [];
    this.unconfirmed[form.id] = { lastSeen, text: form.elements.text.value, files };
    this.changed();
    return lastSeen;
  }

  refused(form) {
    delete this.unconfirmed[form.id];
    this.changed();
  }

  // Empties each box whose text turns out to have arrived, and says whether there was one.
  confirmFrom(log) {
    const arrived = Object.entries(this.unconfirmed).filter(([name, { text, lastSeen, files }]) =>
      files?.length
        ? log.hasOwnFiles(files, { after: lastSeen })
        : log.hasOwn(text, { after: lastSeen, isNote: name === "note" }),
    );
    for (const [name, { text }] of arrived) this.sent(this.forms[name], text);
    return arrived.length > 0;
  }

  // Whatever was typed or attached while `text` was on its way stays in the box.
  sent(form, text) {
    this.attachments.removeSent(this.unconfirmed[form.id]?.files ?? []);
    delete this.unconfirmed[form.id];
    const box = form.elements.text;
    if (box.value.startsWith(text)) box.value = box.value.slice(text.length).trimStart();
    if (form === this.forms.edit) this.turnEditIntoReply();
    this.changed();
    form.dispatchEvent(new Event("sent"));
  }
}
