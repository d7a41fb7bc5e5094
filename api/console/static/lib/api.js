// The JSON API. A failure is an Error worded for a person, with the `field` that it is about.

import { t } from "./language.js";

const OFFLINE = {
  zh: "连不上她了。看看网络，或者 fatfish 是不是还开着。",
  en: "She cannot be reached. Check the network, and that fatfish is running.",
};

export function address(path, query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length
    ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}`
    : path;
}

function failure(problem, status) {
  return Object.assign(new Error(t(problem.zh, problem.en)), {
    field: problem.field,
    said: problem.message,
    status,
  });
}

async function call(method, path, body) {
  const isFile = body instanceof Blob;
  const type = isFile ? "application/octet-stream" : "application/json";
  const options = body && {
    headers: { "Content-Type": type },
    body: isFile ? body : JSON.stringify(body),
  };
  const response = await fetch(path, { method, ...options }).catch(() => {
    throw failure(OFFLINE);
  });
  if (response.status === 401) location.reload(); // the session has ended: this shows the login
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw failure(answer.error ?? OFFLINE, response.status);
  return answer;
}

export const get = (path, query) => call("GET", address(path, query));
export const post = (path, body = {}) => call("POST", path, body);
export const put = (path, body) => call("PUT", path, body);
export const patch = (path, body) => call("PATCH", path, body);
export const remove = (path, query) => call("DELETE", address(path, query));
