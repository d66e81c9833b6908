// Requests of the panels above the reply's box.

const PATIENCE_MILLISECONDS = 20000;

// With `fields`, it posts them with the token of the reply's form. Being signed out is a failure like any other.
export function request(url, composer, fields) {
  const csrfmiddlewaretoken = composer.forms.reply.elements.csrfmiddlewaretoken.value;
  const post = fields && { method: "POST", body: new URLSearchParams({ ...fields, csrfmiddlewaretoken }) };
  return fetch(url, { ...post, redirect: "error", signal: AbortSignal.timeout(PATIENCE_MILLISECONDS) });
}

export async function fetchFragment(url, composer, fields) {
  const response = await request(url, composer, fields);
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  return new DOMParser().parseFromString(await response.text(), "text/html").body.firstElementChild;
}
